#include "record/record.h"

#include "record/child.h"
#include "record/command.h"
#include "record/perf.h"

#include <sys/wait.h>

static bool run(const struct hp_record_options *options, const hp_names *argv,
                const struct hp_recording *r, int *status, struct hp_error *err) {
    struct hp_perf_run perf = {0};
    if (options->native)
        perf = hp_perf_plan(hp_python_in(argv, options->python));
    if (perf.python_frames)
        setenv("PYTHONPERFSUPPORT", "1", 1);
    struct hp_child child;
    if (!hp_recorder_install(r, &options->recorder, err) ||
        !hp_child_hold(&child, argv->at, options->quiet, err))
        return false;
    if (options->native)
        hp_perf_attach(&perf, child.pid, r);
    bool ok = hp_child_run(&child, err);
    hp_perf_finish(&perf, r);
    hp_recorder_collect(r);
    *status = child.status;
    return ok;
}

bool hp_record(const struct hp_record_options *options, struct hp_recording *r, int *status,
               struct hp_error *err) {
    hp_names argv = {0};
    *r = (struct hp_recording){.lock = -1};
    bool ok = hp_command_line(&options->command, options->python, &argv, err) &&
              hp_recording_open(r, options->directory, options->say, err) &&
              run(options, &argv, r, status, err);
    free(argv.at);
    return ok;
}

bool hp_record_prepare(const struct hp_record_options *options, struct hp_error *err) {
    struct hp_recording r;
    bool ok = hp_recording_open(&r, options->directory, options->say, err) &&
              hp_recorder_write(r.hidden, &options->recorder, err);
    hp_recording_close(&r);
    return ok;
}

bool hp_record_running(const struct hp_record_options *options, const struct hp_spy_options *spy,
                       struct hp_recording *r, struct hp_error *err) {
    *r = (struct hp_recording){.lock = -1};
    char *program = hp_spy_find(spy, err);
    bool ok = program && hp_recording_open(r, options->directory, options->say, err) &&
              hp_spy_record(program, spy, r, err);
    free(program);
    return ok;
}

bool hp_record_check_saved(const struct hp_recording *r, int status, struct hp_error *err) {
    if (hp_recording_has(r, HP_PYTHON_RECORDINGS "|" HP_SPY_RECORDING))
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
