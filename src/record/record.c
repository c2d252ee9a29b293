#include "record/record.h"

#include "base/process.h"
#include "record/child.h"
#include "record/perf.h"
#include "record/recorder.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

/* A name that is no file here but a program on PATH, such as gunicorn, brings its own Python. */
static bool build_command(const struct hp_record_options *options, hp_names *argv,
                          struct hp_error *err) {
    const char *first = options->command.at[0];
    bool for_python = first[0] == '-' || access(first, R_OK) == 0;
    int cause = errno;
    if (!for_python && (strchr(first, '/') || !hp_is_on_path(first)))
        return hp_fail(err, "%s: %s", first, strerror(cause));
    if (for_python)
        HP_PUSH(*argv, options->python);
    HP_EACH (word, options->command)
        HP_PUSH(*argv, *word);
    HP_PUSH(*argv, NULL);
    return true;
}

static bool run(const struct hp_record_options *options, const hp_names *argv,
                const struct hp_recording *r, int *status, struct hp_error *err) {
    struct hp_perf_run perf = {0};
    if (options->native)
        perf = hp_perf_plan(options->python);
    if (perf.python_frames)
        setenv("PYTHONPERFSUPPORT", "1", 1);
    struct hp_child child;
    if (!hp_recorder_install(r, err) || !hp_child_hold(&child, argv->at, options->quiet, err))
        return false;
    if (options->native)
        hp_perf_attach(&perf, child.pid, r);
    bool ok = hp_child_run(&child, err);
    hp_perf_finish(&perf, r);
    *status = child.status;
    return ok;
}

bool hp_record(const struct hp_record_options *options, struct hp_recording *r, int *status,
               struct hp_error *err) {
    hp_names argv = {0};
    *r = (struct hp_recording){.lock = -1};
    bool ok = build_command(options, &argv, err) &&
              hp_recording_open(r, options->directory, options->say, err) &&
              run(options, &argv, r, status, err);
    free(argv.at);
    return ok;
}

bool hp_record_check_saved(const struct hp_recording *r, int status, struct hp_error *err) {
    if (hp_recording_has(r, HP_PYTHON_RECORDINGS))
        return true;
    hp_fail(err, "%s: no Python profile was saved: %s", r->shown,
            WIFSIGNALED(status)
                ? strsignal(WTERMSIG(status))
                : "the program must be Python 3.9 or later, started without -E, -I or -S");
    if (!hp_recording_has(r, HP_NATIVE_RECORDING))
        return false;
    r->say("%s", err->message);
    return true;
}
