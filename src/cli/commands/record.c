#include "record/record.h"

#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/programs.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { KILLED_BASE = 128 };

/* Ends this process by the signal that ended the program, or else returns its exit status. */
static int end_as_program_did(int status) {
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    fflush(NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* our core file would replace the program's */
    signal(number, SIG_DFL);
    raise(number);
    return KILLED_BASE + number;
}

/* Other formats have one result, which names the file. */
static bool dissect_largest_payload(const struct cli_args *args, const struct hp_recording *r,
                                    struct hp_error *err) {
    struct cli_inputs inputs = {0};
    bool ok = cli_analyze(args, (const char *[]){r->shown}, 1, &inputs, err);
    for (size_t i = 0; ok && i < inputs.analysis->diagnoses.len; i++) {
        const struct hp_diagnosis *d = &inputs.analysis->diagnoses.at[i];
        const struct hp_counted_site *site = hp_largest_kept(&d->sites);
        if (!site)
            continue;
        const char *path = hp_counts_text(&d->profile->counts, site->kept->saved_as).at;
        struct cli_args of_pickle = *args;
        of_pickle.operands = (hp_names){&path, 1, 1};
        of_pickle.filter = (struct hp_filter){.rules = args->filter.rules};
        putchar('\n');
        ok = cli_pickle(&of_pickle, err) == HP_OK;
    }
    cli_inputs_clear(&inputs);
    return ok;
}

static bool report(const struct cli_args *args, const struct hp_recording *r, int status,
                   struct hp_error *err) {
    if (!hp_record_check_saved(r, status, err))
        return false;
    cli_say("recorded in %s", r->shown);
    bool dissects = args->keep_payloads && (args->format == HP_TEXT || args->format == HP_MARKDOWN);
    return cli_report_on(args, (const char *[]){r->shown}, 1, err) &&
           (!dissects || dissect_largest_payload(args, r, err));
}

static bool check_usage(const struct cli_args *args, struct hp_error *err) {
    bool attaches = args->pid >= 0;
    if (args->sample && args->trace)
        return hp_fail_usage(err, "give --sample or --trace, not both");
    if (args->prepare && (!args->output || attaches || args->operands.len))
        return hp_fail_usage(err, "--prepare takes -o DIR, and no program");
    if (!args->prepare && attaches == (args->operands.len > 0))
        return hp_fail_usage(err, "record needs either -- SCRIPT [ARGS...] or --pid PID");
    if (args->duration_seconds >= 0 && !attaches)
        return hp_fail_usage(err, "--duration goes with --pid");
    if (args->duration_seconds == 0)
        return hp_fail_usage(err, "--duration must be at least 1");
    return !args->keep_payloads || (!args->trace && !attaches) ||
           hp_fail_usage(err, "--keep-payloads needs a program to sample, without --trace");
}

static int record(const struct cli_args *args, const struct hp_record_options *options,
                  struct hp_error *err) {
    struct hp_recording r;
    int status = 0;
    struct hp_spy_options spy = {args->pid, args->duration_seconds, args->native};
    bool ran = args->pid >= 0 ? hp_record_running(options, &spy, &r, err)
                              : hp_record(options, &r, &status, err);
    bool ok = ran && report(args, &r, status, err);
    hp_recording_close(&r);
    if (!ran || args->pid >= 0)
        return ok ? HP_OK : (int)err->status;
    /* Whatever became of the report, the caller sees what it would have seen without us. */
    if (!ok)
        cli_say("%s", err->message);
    *err = (struct hp_error){0};
    return end_as_program_did(status);
}

int cli_record(const struct cli_args *args, struct hp_error *err) {
    if (!check_usage(args, err))
        return (int)err->status;
    char *python = cli_user_python(args);
    struct hp_record_options options = {
        .directory = args->output,
        .python = python,
        .command = args->operands,
        .recorder = {args->trace ? "trace" : "sample", args->keep_payloads, args->analysis.app,
                     hp_hook_settings(&args->analysis.rules)},
        .native = args->native,
        .quiet = args->format != HP_TEXT,
        .say = cli_say,
    };
    int status = !args->prepare                     ? record(args, &options, err)
                 : hp_record_prepare(&options, err) ? HP_OK
                                                    : (int)err->status;
    free(options.recorder.hooks.at);
    free(python);
    return status;
}
