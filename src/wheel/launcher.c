/* The wheel's `hotpickle` command: becomes the Python of the environment that it is installed in,
 * running start.py. An installer's own script would do that too, but slower, and with the user's
 * PYTHONPATH, sitecustomize and .pth files inside the process. */
#include "base/buffer.h"
#include "base/process.h"
#include "model/path.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, MOST_LINKS = 40 };

/* Where installers put packages, from the parent of the folder where they put commands. */
static const char *const sites[] = {"lib*/python3*/*-packages", "lib/python/site-packages",
                                    "lib/python", "."};

/* Nothing here is freed: the process is about to be replaced. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)

static char *folder_of(const char *path) {
    return strchr(path, '/') ? hp_format("%.*s/", HP_STR_ARG(hp_path_directory(hp_str(path))))
                             : hp_format("./");
}

static char *start_script_near(const char *bin) {
    for (size_t i = 0; i < HP_COUNT(sites); i++) {
        hp_buffer pattern = {0};
        for (const char *c = bin; *c; c++)
            hp_buffer_printf(&pattern, strchr("\\*?[", *c) ? "\\%c" : "%c", *c);
        hp_buffer_printf(&pattern, "../%s/hotpickle/_core/start.py", sites[i]);
        glob_t found;
        if (glob(pattern.at, 0, NULL, &found) != 0)
            continue;
        /* Several Pythons share ~/.local, and the last to install wrote this command. */
        const char *newest = NULL;
        struct stat file, best = {0};
        for (char **path = found.gl_pathv; *path; path++)
            if (stat(*path, &file) == 0 && file.st_ctime >= best.st_ctime)
                newest = *path, best = file;
        return newest ? realpath(newest, NULL) : NULL;
    }
    return NULL;
}

struct installation {
    char *command, *start_script;
};

/* The far end of the links comes first, as pipx's are; uv can also link to its cache. */
// NOLINTNEXTLINE(misc-no-recursion): once for each link
static struct installation find_installation(const char *command, int links) {
    char target[PATH_MAX], *bin = realpath(folder_of(command), NULL);
    if (!bin)
        return (struct installation){0};
    struct installation here = {
        .command = hp_format("%s/%.*s", bin, HP_STR_ARG(hp_path_base(hp_str(command))))};
    ssize_t len = links < MOST_LINKS ? readlink(command, target, sizeof target) : -1;
    struct installation far = here;
    if (len > 0)
        far = find_installation(hp_format("%s/%.*s", target[0] == '/' ? "" : bin, (int)len, target),
                                links + 1);
    if (!far.start_script)
        here.start_script = start_script_near(folder_of(here.command));
    return here.start_script ? here : far;
}

/* "python3.12" from ".../lib/python3.12/site-packages/..." or ".../Library/Python/3.12/...". */
static const char *versioned_name(const char *start_script) {
    const char *name = "python3";
    for (struct hp_str rest = hp_str(start_script ? start_script : ""); rest.len;) {
        struct hp_str folder = hp_str_field(&rest, '/');
        hp_str_skip(&folder, "python");
        uint64_t minor;
        if (hp_str_skip(&folder, "3.") && hp_str_to_u64(folder, &minor))
            name = hp_format("python3.%.*s", HP_STR_ARG(folder));
    }
    return name;
}

static const char *find_python(struct installation at) {
    const char *chosen = getenv("HOTPICKLE_PYTHON"), *bin = folder_of(at.command);
    if (chosen && *chosen)
        return chosen;
    if (access(hp_format("%s../pyvenv.cfg", bin), F_OK) == 0)
        return hp_format("%spython", bin);
    const char *names[] = {versioned_name(at.start_script), "python3"};
    for (size_t i = 0; i < HP_COUNT(names); i++) {
        const char *places[] = {hp_format("%s%s", bin, names[i]), hp_find_on_path(names[i]),
                                hp_format("/usr/bin/%s", names[i])};
        for (size_t place = 0; place < HP_COUNT(places); place++)
            if (places[place] && access(places[place], X_OK) == 0)
                return places[place];
    }
    return "python3";
}

/* uvx puts its environment first on PATH, where a recorded program would take it for its own. */
static void leave_uvx_off_path(const char *command) {
    const char *path = getenv("PATH");
    struct hp_str rest = hp_str(path ? path : "");
    char *first = realpath(hp_str_copy(hp_str_field(&rest, ':')), NULL);
    if (first && rest.len && hp_glob("*/archive-v*/bin", hp_str(first)) &&
        hp_str_is(hp_path_directory(hp_str(command)), first))
        setenv("PATH", hp_str_copy(rest), 1);
}

int main(int argc, char **argv) {
    struct installation at = find_installation(hp_started_as(), 0);
    if (!at.command) {
        fputs("hotpickle: cannot tell where this command is; run `python -m hotpickle`\n", stderr);
        return CANNOT_RUN;
    }
    leave_uvx_off_path(at.command);
    const char *python = find_python(at), *locale = getenv("LC_CTYPE");
    hp_names words = {0};
    HP_PUSH(words, python);
    HP_PUSH(words, "-IXutf8");
    /* Only Python's own search, with its site, finds an editable install. */
    HP_PUSH(words, at.start_script ? "-S" : "-m");
    HP_PUSH(words, at.start_script ? at.start_script : "hotpickle._core.start");
    HP_PUSH(words, at.command);
    HP_PUSH(words, locale ? hp_format("=%s", locale) : "");
    for (int i = 1; i < argc; i++)
        HP_PUSH(words, argv[i]);
    HP_PUSH(words, NULL);
    execvp(python, (char **)words.at);
    fprintf(stderr, "hotpickle: cannot run %s: %s; set HOTPICKLE_PYTHON to a Python 3.9 or later\n",
            python, strerror(errno));
    return CANNOT_RUN;
}

// NOLINTEND(clang-analyzer-unix.Malloc)
