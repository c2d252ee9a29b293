#include "record/command.h"

#include "base/process.h"
#include "model/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* ELF, Mach-O, and Mach-O for several processors. */
static bool is_compiled(struct hp_str start) {
    return hp_str_starts(start, "\177ELF") || hp_str_starts(start, "\xcf\xfa\xed\xfe") ||
           hp_str_starts(start, "\xca\xfe\xba\xbe");
}

/* A compiled program, a shell script, or a script such as venv/bin/gunicorn that names its Python.
 * A script that would take any Python on PATH gets the chosen one. */
static bool runs_by_itself(const char *path) {
    char start[128];
    int file = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file < 0)
        return false;
    ssize_t got = pread(file, start, sizeof start, 0);
    close(file);
    struct hp_str rest = {start, got > 0 ? (size_t)got : 0}, line = hp_str_field(&rest, '\n');
    return is_compiled(line) || (hp_str_starts(line, "#!") && !hp_glob("*env *python*", line) &&
                                 !hp_glob("*.py|*.pyz", hp_str(path)));
}

bool hp_command_line(const hp_names *words, const char *python, hp_names *argv,
                     struct hp_error *err) {
    const char *first = words->at[0];
    bool is_here = first[0] != '-' && access(first, R_OK) == 0;
    int cause = errno;
    if (first[0] == '-' || (is_here && !runs_by_itself(first)))
        HP_PUSH(*argv, python);
    else if (!strchr(first, '/') && !hp_is_on_path(first))
        return is_here ? hp_fail(err, "%s: not on PATH; write ./%s to run this one", first, first)
                       : hp_fail(err, "%s: %s", first, strerror(cause));
    else if (strchr(first, '/') && !is_here)
        return hp_fail(err, "%s: %s", first, strerror(cause));
    HP_EACH (word, *words)
        HP_PUSH(*argv, *word);
    HP_PUSH(*argv, NULL);
    return true;
}

const char *hp_python_in(const hp_names *argv, const char *otherwise) {
    return hp_glob("python*", hp_path_base(hp_str(argv->at[0]))) ? argv->at[0] : otherwise;
}
