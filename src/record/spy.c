#include "record/spy.h"

#include "base/buffer.h"
#include "base/process.h"
#include "model/path.h"
#include "record/child.h"
#include "record/host.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

char *hp_spy_find(const struct hp_spy_options *options, struct hp_error *err) {
    if (options->native && !hp_host.has_native_frames) {
        hp_fail(err, "py-spy cannot read native frames on this system; leave out --native");
        return NULL;
    }
    if (options->pid <= 0 || options->pid > INT32_MAX ||
        (kill((pid_t)options->pid, 0) != 0 && errno == ESRCH)) {
        hp_fail(err, "--pid %ld: no such process", options->pid);
        return NULL;
    }
    char *command = hp_command_path();
    char *beside = hp_format("%.*s/py-spy", HP_STR_ARG(hp_path_directory(hp_str(command ?: ""))));
    free(command);
    if (access(beside, X_OK) == 0)
        return beside;
    free(beside);
    if (hp_is_on_path("py-spy"))
        return hp_str_copy(hp_str("py-spy"));
    hp_fail(err, "--pid needs py-spy, which is not installed; get it with: pip install "
                 "'hotpickle[attach]'");
    return NULL;
}

static bool run(const char *spy, const struct hp_spy_options *options, const char *output,
                struct hp_error *err) {
    char *pid = hp_format("--pid=%ld", options->pid);
    char *duration = hp_format("--duration=%ld", options->seconds);
    const char *argv[12] = {spy,  "record", "--format=speedscope", "--full-filenames",
                            "-o", output,   "--subprocesses",      pid};
    const char **end = argv + 8;
    if (options->seconds > 0)
        *end++ = duration;
    if (options->native)
        *end = "--native";
    struct hp_child child;
    bool ok = hp_child_hold(&child, argv, true, err) && hp_child_run(&child, err);
    free(duration);
    free(pid);
    return ok;
}

/* Its exit status says little: it can fail after it has written a whole recording. */
bool hp_spy_record(const char *spy, const struct hp_spy_options *options,
                   const struct hp_recording *r, struct hp_error *err) {
    char *unfinished = hp_format("%s/" HP_SPY_RECORDING, r->hidden);
    char *path = hp_format("%s/" HP_SPY_RECORDING, r->path);
    struct stat file;
    unlink(unfinished);
    bool ok = run(spy, options, unfinished, err);
    if (ok && (stat(unfinished, &file) != 0 || !file.st_size))
        ok = hp_fail(err,
                     "--pid %ld: py-spy recorded nothing (its words are above). The process must "
                     "be a Python that it knows, and reading it usually needs %s",
                     options->pid, hp_host.attaching_needs);
    if (ok && rename(unfinished, path) != 0)
        ok = hp_fail(err, "%s: cannot write: %s", path, strerror(errno));
    free(path);
    free(unfinished);
    return ok;
}
