/* The steps that every command takes from its inputs to an analysis. */
#ifndef HP_CLI_INPUTS_H
#define HP_CLI_INPUTS_H

#include "cli/options.h"

/* Zeroed is empty. It must not move once analysed. */
struct cli_inputs {
    struct hp_loaded loaded;
    struct hp_analysis *analysis;
};

/* Reads the paths, with a progress bar. The profiles are left unfinished. */
bool cli_load(const struct cli_args *args, const char *const *paths, size_t count,
              struct hp_loaded *loaded, struct hp_error *err);

/* Prepares and analyses what is in `inputs->loaded`. */
bool cli_analyze_loaded(const struct cli_args *args, struct cli_inputs *inputs,
                        struct hp_error *err);

/* Both of the above. Clear `inputs` afterwards even if it fails. */
bool cli_analyze(const struct cli_args *args, const char *const *paths, size_t count,
                 struct cli_inputs *inputs, struct hp_error *err);
void cli_inputs_clear(struct cli_inputs *inputs);

/* Those of the last stage that ran. */
static inline const hp_warnings *cli_warnings(const struct cli_inputs *inputs) {
    return inputs->analysis ? &inputs->analysis->warnings : &inputs->loaded.warnings;
}

/* Writes the report, or the table for `top`, of the paths. */
bool cli_report_on(const struct cli_args *args, const char *const *paths, size_t count,
                   struct hp_error *err);

#endif
