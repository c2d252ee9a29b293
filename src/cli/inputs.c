#include "cli/inputs.h"

#include "cli/progress.h"
#include "results/results.h"

bool cli_load(const struct cli_args *args, const char *const *paths, size_t count,
              struct hp_loaded *loaded, struct hp_error *err) {
    hp_names inputs = {(const char **)paths, count, count};
    hp_files files = {0};
    bool ok = hp_list_files(&inputs, args->skip_bad, &files, &loaded->warnings, err);
    if (ok) {
        uint64_t bytes = 0;
        HP_EACH (file, files)
            bytes += file->bytes;
        cli_progress_start(bytes);
        struct hp_load_options options = args->load;
        options.commands = args->filter.commands;
        ok = hp_load(&files, &options, loaded, err);
        cli_progress_stop();
    }
    hp_files_free(&files);
    return ok;
}

/* Gives each profile the stacks of --lines. */
static bool load_lines(const struct cli_args *args, struct cli_inputs *inputs,
                       struct hp_error *err) {
    struct cli_args by_content = *args;
    by_content.load.format = NULL;
    if (!cli_load(&by_content, args->lines.at, args->lines.len, &inputs->lines, err))
        return false;
    struct hp_profile *twin = inputs->lines.profiles.at[0];
    if (!hp_evidence(twin)->has_stacks)
        return hp_fail_usage(err, "--lines takes sampled stacks, and %s has none",
                             args->lines.at[0]);
    hp_profile_finish(twin);
    HP_EACH (p, inputs->loaded.profiles)
        (*p)->sampled_twin = twin;
    return true;
}

bool cli_analyze_loaded(const struct cli_args *args, struct cli_inputs *inputs,
                        struct hp_error *err) {
    if (!hp_prepare(&inputs->loaded, &args->filter, err) ||
        (args->lines.len && !load_lines(args, inputs, err)))
        return false;
    inputs->analysis = hp_results(&inputs->loaded, &args->analysis);
    inputs->analysis->filter = &args->filter;
    return true;
}

bool cli_analyze(const struct cli_args *args, const char *const *paths, size_t count,
                 struct cli_inputs *inputs, struct hp_error *err) {
    return cli_load(args, paths, count, &inputs->loaded, err) &&
           cli_analyze_loaded(args, inputs, err);
}

void cli_inputs_clear(struct cli_inputs *inputs) {
    hp_analysis_free(inputs->analysis);
    inputs->analysis = NULL;
    hp_loaded_clear(&inputs->loaded);
    hp_loaded_clear(&inputs->lines);
}
