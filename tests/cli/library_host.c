/* Uses the library as a plug-in would be used: host SHARED_OBJECT FORMAT INPUT... */
#include <hotpickle.h>

#include <dlfcn.h>
#include <locale.h>
#include <string.h>

#define FIND(function) ((__typeof__(&(function)))dlsym(library, #function))

int main(int argc, char **argv) {
    void *library = argc > 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library || !setlocale(LC_ALL, "")) {
        fputs(library ? "no such locale" : dlerror(), stderr);
        return 2;
    }
    struct hp_error err = {0};
    struct hp_report *report =
        FIND(hp_report_open)((const char *const *)argv + 3, (size_t)argc - 3, &err);
    bool ok = report && FIND(hp_report_write)(report, argv[2], stdout, &err);
    FIND(hp_report_free)(report);
    fprintf(stderr, "%s|%.1f", err.message, 0.5); /* in the host's own locale again */
    return !ok;
}
