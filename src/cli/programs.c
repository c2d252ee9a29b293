#include "cli/programs.h"

#include "base/process.h"
#include "model/path.h"
#include "python/interpreter.h"

#include <unistd.h>

static bool holds(struct hp_str directory, const char *name, int mode) {
    char *path = hp_format("%.*s/%s", HP_STR_ARG(directory), name);
    bool found = directory.len && access(path, mode) == 0;
    free(path);
    return found;
}

static char *python_of(struct hp_str environment) {
    return holds(environment, "pyvenv.cfg", F_OK) && holds(environment, "bin/python", X_OK)
               ? hp_format("%.*s/bin/python", HP_STR_ARG(environment))
               : NULL;
}

static char *python_beside_command(void) {
    char *command = realpath("/proc/self/exe", NULL);
    char *python =
        command ? python_of(hp_path_directory(hp_path_directory(hp_str(command)))) : NULL;
    free(command);
    return python;
}

char *cli_user_python(const struct cli_args *args) {
    if (args->python)
        return hp_str_copy(hp_str(args->python));
    const char *active = getenv("VIRTUAL_ENV");
    char *python = active ? python_of(hp_str(active)) : NULL;
    python = python ? python : python_beside_command();
    if (python)
        return python;
    return hp_str_copy(hp_str(hp_is_on_path("python3") ? "python3" : hp_python_executable()));
}
