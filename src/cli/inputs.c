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

bool cli_analyze_loaded(const struct cli_args *args, struct cli_inputs *inputs,
                        struct hp_error *err) {
    if (!hp_prepare(&inputs->loaded, &args->filter, err))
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
}
