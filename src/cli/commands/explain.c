#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "report/report.h"

int cli_explain(const struct cli_args *args, struct hp_error *err) {
    struct cli_inputs inputs = {0};
    struct cli_output out;
    struct hp_explanation *explanation = NULL;
    if (cli_analyze(args, args->operands.at + 1, args->operands.len - 1, &inputs, err))
        explanation = hp_explain(inputs.analysis, &args->analysis, args->operands.at[0], err);
    bool ok = explanation && cli_output_open(&out, args, err);
    if (ok) {
        hp_write_explanation(&out.view, explanation);
        ok = cli_output_close(&out, true, err);
        cli_say_warnings(args, &explanation->warnings);
    }
    hp_explanation_free(explanation);
    cli_inputs_clear(&inputs);
    return ok ? HP_OK : (int)err->status;
}
