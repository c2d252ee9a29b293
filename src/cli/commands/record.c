#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/programs.h"
#include "cli/record_child.h"
#include "cli/record_perf.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

/* A name that is no file here but a program on PATH, such as gunicorn, brings its own Python. */
static bool build_command(const struct cli_args *args, const char *python, hp_names *argv,
                          struct hp_error *err) {
    const char *first = args->operands.at[0];
    bool for_python = first[0] == '-' || access(first, R_OK) == 0;
    int cause = errno;
    if (!for_python && (strchr(first, '/') || !cli_is_on_path(first)))
        return hp_fail(err, "%s: %s", first, strerror(cause));
    if (for_python)
        HP_PUSH(*argv, python);
    HP_EACH (operand, args->operands)
        HP_PUSH(*argv, *operand);
    HP_PUSH(*argv, NULL);
    return true;
}

/* Python imports sitecustomize by itself, and so does every Python that it starts. */
static void set_environment(const struct cli_recording *r, const struct cli_perf *perf) {
    const char *before = getenv("PYTHONPATH");
    char *path = before && *before ? hp_format("%s:%s", r->hidden, before) : NULL;
    setenv("PYTHONPATH", path ? path : r->hidden, 1);
    free(path);
    if (perf->python_frames)
        setenv("PYTHONPERFSUPPORT", "1", 1);
}

static bool run(const struct cli_args *args, const char *python, const hp_names *argv,
                const struct cli_recording *r, struct cli_child *child, struct hp_error *err) {
    struct cli_perf perf = args->native ? cli_perf_plan(python) : (struct cli_perf){0};
    set_environment(r, &perf);
    if (!cli_child_hold(child, argv->at, args->format != HP_TEXT, err))
        return false;
    if (args->native)
        cli_perf_attach(&perf, child->pid, r);
    bool ok = cli_child_run(child, err);
    cli_perf_finish(&perf, r);
    return ok;
}

static bool report(const struct cli_args *args, const struct cli_recording *r,
                   const struct cli_child *child, struct hp_error *err) {
    if (!cli_recording_has(r, CLI_PYTHON_RECORDINGS)) {
        hp_fail(err, "%s: no Python profile was saved: %s", r->shown,
                WIFSIGNALED(child->status)
                    ? strsignal(WTERMSIG(child->status))
                    : "the program must be Python 3.9 or later, started without -E, -I or -S");
        if (!cli_recording_has(r, CLI_NATIVE_RECORDING))
            return false;
        cli_say("%s", err->message);
    }
    cli_say("recorded in %s", r->shown);
    return cli_report_on(args, (const char *[]){r->shown}, 1, err);
}

int cli_record(const struct cli_args *args, struct hp_error *err) {
    char *python = cli_user_python(args);
    hp_names argv = {0};
    struct cli_recording r = {.lock = -1};
    struct cli_child child = {0};
    bool ran = build_command(args, python, &argv, err) &&
               cli_recording_open(&r, args->output, err) &&
               run(args, python, &argv, &r, &child, err);
    bool ok = ran && report(args, &r, &child, err);
    cli_recording_close(&r);
    free(argv.at);
    free(python);
    if (!ran || !child.status)
        return ok ? HP_OK : (int)err->status;
    /* The program's own failure is the one that its caller must see. */
    if (!ok)
        cli_say("%s", err->message);
    *err = (struct hp_error){0};
    return cli_child_outcome(&child);
}
