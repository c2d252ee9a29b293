#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "model/path.h"
#include "report/report.h"

/* The files' own names may not tell the sides apart; what was typed does. */
static void name_sides(const hp_names *operands, struct hp_loaded *before,
                       struct hp_loaded *after) {
    struct hp_loaded *sides[] = {before, after};
    bool alike =
        hp_str_same(hp_path_base(hp_str(operands->at[0])), hp_path_base(hp_str(operands->at[1])));
    for (size_t i = 0; i < 2; i++)
        if (alike || strcmp(sides[i]->inputs.at[0].path, operands->at[i]) != 0)
            sides[i]->title = operands->at[i];
}

int cli_diff(const struct cli_args *args, struct hp_error *err) {
    struct cli_inputs before = {0}, after = {0};
    struct cli_output out;
    struct hp_diff *diff = NULL;
    if (cli_analyze(args, &args->operands.at[0], 1, &before, err) &&
        cli_analyze(args, &args->operands.at[1], 1, &after, err))
        diff = hp_diff_new(before.analysis, after.analysis, args->normalize, err);
    bool ok = diff && cli_output_open(&out, args, err);
    if (ok) {
        name_sides(&args->operands, &before.loaded, &after.loaded);
        hp_write_diff(&out.view, diff);
        ok = cli_output_close(&out, true, err);
        cli_say_warnings(args, &diff->warnings);
    }
    hp_diff_free(diff);
    cli_inputs_clear(&after);
    cli_inputs_clear(&before);
    return ok ? HP_OK : (int)err->status;
}
