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

/* pipx, `uv tool` and uvx give a tool an environment of its own, without the user's packages. */
static bool is_for_a_tool(struct hp_str environment) {
    return holds(environment, "pipx_metadata.json", F_OK) ||
           holds(environment, "uv-receipt.toml", F_OK) ||
           hp_glob("archive-v*", hp_path_base(hp_path_directory(environment)));
}

static char *python_beside_command(void) {
    char *command = hp_command_path();
    struct hp_str environment = hp_path_directory(hp_path_directory(hp_str(command ?: "")));
    char *python = is_for_a_tool(environment) ? NULL : python_of(environment);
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
