#include "io/library.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <string.h>

bool hp_library_load(const struct hp_library *library, void *functions, struct hp_error *err) {
    void *handle = NULL;
    for (size_t i = 0; !handle && i < HP_COUNT(library->files); i++)
        handle = dlopen(library->files[i], RTLD_NOW | RTLD_LOCAL);
#ifdef __APPLE__
    /* Homebrew's folder on Apple silicon is not searched by itself. */
    char *brewed = hp_format("/opt/homebrew/lib/%s", library->files[1]);
    handle = handle ? handle : dlopen(brewed, RTLD_NOW | RTLD_LOCAL);
    free(brewed);
#endif
    bool ok = handle != NULL;
    for (size_t i = 0; ok && i < HP_COUNT(library->functions) && library->functions[i]; i++) {
        void *function = dlsym(handle, library->functions[i]);
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
        ok = function != NULL;
    }
    return ok || hp_fail(err,
                         "decompressing this needs %s, which is missing or too old; install %s, "
                         "or run `%s FILE | hotpickle -`",
                         library->files[0], library->packages, library->command);
}
