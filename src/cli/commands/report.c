#include "report/report.h"
#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"

bool cli_report_on(const struct cli_args *args, const char *const *paths, size_t count,
                   struct hp_error *err) {
    struct cli_inputs inputs = {0};
    struct cli_output out;
    bool ok = cli_analyze(args, paths, count, &inputs, err) && cli_output_open(&out, args, err);
    if (ok) {
        (args->command == CLI_TOP ? hp_write_top : hp_write_report)(&out.view, inputs.analysis);
        ok = cli_output_close(&out, true, err);
        cli_say_warnings(args, &inputs.analysis->warnings);
    }
    cli_inputs_clear(&inputs);
    return ok;
}

int cli_report(const struct cli_args *args, struct hp_error *err) {
    return cli_report_on(args, args->operands.at, args->operands.len, err) ? HP_OK
                                                                           : (int)err->status;
}
