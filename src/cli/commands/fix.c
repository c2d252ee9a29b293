#include "report/fix.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "cli/programs.h"

#include <signal.h>

/* A shell ends its loop or script only if we die of the signal. */
static void end_by(int number, const struct hp_error *err) {
    if (number != SIGINT && number != SIGTERM && number != SIGHUP)
        return;
    cli_say("%s", err->message);
    signal(number, SIG_DFL);
    raise(number);
}

/* A result that took minutes, or has been applied, must not be lost to a mistyped -o. */
static bool can_write(const struct cli_args *args, struct hp_error *err) {
    struct cli_output out;
    if (args->format == HP_CSV || args->format == HP_HTML)
        return hp_fail_usage(err, "fix writes text, json or markdown");
    if (!cli_output_open(&out, args, err))
        return false;
    cli_output_close(&out, false, &(struct hp_error){0});
    return true;
}

static bool write_result(const struct cli_args *args, const struct hp_fixes *fixes,
                         struct hp_error *err) {
    struct cli_output out;
    if (!cli_output_open(&out, args, err))
        return false;
    hp_write_fixes(&out.view, fixes);
    bool ok = cli_output_close(&out, true, err);
    cli_say_warnings(args, &fixes->warnings);
    return ok;
}

int cli_fix(const struct cli_args *args, struct hp_error *err) {
    if (!can_write(args, err))
        return (int)err->status;
    char *python = cli_user_python(args);
    struct hp_fix_options options = {
        .python = python,
        .command = args->operands,
        .app = args->analysis.app,
        .test = args->test,
        .timeout_seconds = args->timeout_seconds < 0 ? 0 : args->timeout_seconds,
        .apply = args->apply,
    };
    struct hp_fixes fixes = {0};
    bool ok = hp_fix(&options, &fixes, err);
    if (fixes.complete)
        ok = write_result(args, &fixes, err) && ok;
    end_by(fixes.signal, err);
    hp_fixes_clear(&fixes);
    free(python);
    return ok ? HP_OK : (int)err->status;
}
