#include "report/pickle/pickle.h"
#include "base/parallel.h"
#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "pickle/vet.h"
#include "read/formats.h"
#include "report/page/page.h"
#include "store/profile.h"

struct inspecting {
    const struct cli_args *args;
    hp_inspections pickles;
    hp_names profiles; /* the paths of the other inputs */
    size_t plain_pickles;
    struct cli_inputs inputs;
};

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool is_profile(const struct hp_store *store) {
    return !store->kind && hp_pickled_profile_format(store->whole);
}

/* Whatever no other reader claims is tried as a pickle, which says best what is wrong with it. */
static bool is_other_format(const struct cli_args *args, struct hp_source *source) {
    struct hp_str head = hp_str_head(hp_source_peek(source, HP_PROBE_BYTES), HP_PROBE_BYTES);
    const struct hp_reader *reader = hp_detect_reader(head);
    return reader && reader != hp_reader_named("pickle") &&
           !(args->input_format && strcmp(args->input_format, "pickle") == 0);
}

static bool inspect_source(struct inspecting *all, const char *path, struct hp_source *source,
                           struct hp_error *err) {
    const struct cli_args *args = all->args;
    struct hp_view view = {.format = (enum hp_format)args->format, .limit = args->limit};
    struct hp_store_request request = {
        .path = path,
        .source = source,
        .options = &args->load.store,
        .limits = &args->load.limits,
        .jobs = args->load.jobs ? args->load.jobs : hp_core_count(),
        .keeping = args->format == HP_HTML ? HP_KEEP_PARTS : 0,
        .detailed = hp_detailed_values(&view),
    };
    struct hp_store *store = hp_read_store(&request, &all->inputs.loaded.warnings, err);
    if (!store)
        return false;
    HP_PUSH(all->pickles, {.path = path, .store = store, .anatomy = store->whole});
    all->plain_pickles += !is_profile(store);
    return true;
}

static bool inspect(struct inspecting *all, const char *path, struct hp_error *err) {
    bool is_store;
    struct hp_source *source = hp_open_input(path, &all->args->load.limits, &is_store, err);
    bool ok = source != NULL;
    if (ok && !is_store && !is_standard_input(path) && is_other_format(all->args, source))
        HP_PUSH(all->profiles, path);
    else if (ok)
        ok = inspect_source(all, path, source, err);
    hp_source_free(source);
    if (ok)
        return true;
    hp_error_prefix(err, "%s", is_standard_input(path) ? "standard input" : path);
    if (all->args->skip_bad)
        hp_warn(&all->inputs.loaded.warnings, "skipped-file", "%s", err->message);
    return all->args->skip_bad;
}

/* A pickled profile is looked into like any pickle, and beside others it is a profile as well. */
static bool load_profiles(struct inspecting *all, struct hp_error *err) {
    HP_EACH (pickle, all->pickles)
        if (all->plain_pickles && is_profile(pickle->store) && !is_standard_input(pickle->path))
            HP_PUSH(all->profiles, pickle->path);
    if (all->profiles.len &&
        !cli_load(all->args, all->profiles.at, all->profiles.len, &all->inputs.loaded, err))
        return false;
    if (all->pickles.len)
        return true;
    if (all->profiles.len)
        return hp_fail(err, "%s: this is a profile (%s), not a pickle; `hotpickle report` reads it",
                       all->inputs.loaded.inputs.at[0].path,
                       all->inputs.loaded.inputs.at[0].format);
    return hp_fail(err, "%s; no input is left to read",
                   all->inputs.loaded.warnings.len ? all->inputs.loaded.warnings.at[0].message
                                                   : "nothing was given");
}

/* The page is the ordinary one, of the byte trees. */
static bool prepare(struct inspecting *all, struct hp_error *err) {
    struct hp_loaded *loaded = &all->inputs.loaded;
    if (all->args->format == HP_HTML) {
        HP_EACH (pickle, all->pickles) {
            hp_add_store(pickle->store, loaded);
            HP_PUSH(loaded->inputs, {hp_str_copy(hp_str(pickle->path)), "pickle", "native"});
        }
        return cli_analyze_loaded(all->args, &all->inputs, err);
    }
    if (loaded->profiles.len && !hp_prepare(loaded, &all->args->filter, err))
        return false;
    HP_EACH (pickle, all->pickles)
        HP_EACH (profile, loaded->profiles)
            hp_link_classes(pickle->anatomy, *profile, &pickle->links);
    return true;
}

static bool write_result(struct inspecting *all, struct hp_error *err) {
    struct cli_output out;
    if (!cli_output_open(&out, all->args, err))
        return false;
    if (all->inputs.analysis)
        hp_page_pickles(&out.view, all->inputs.analysis, &all->pickles);
    else
        hp_write_pickles(&out.view, &all->pickles, &all->inputs.loaded);
    bool ok = cli_output_close(&out, true, err);
    cli_say_warnings(all->args, cli_warnings(&all->inputs));
    return ok;
}

int cli_pickle(const struct cli_args *args, struct hp_error *err) {
    struct inspecting all = {.args = args};
    hp_files files = {0};
    bool ok =
        hp_list_files(&args->operands, args->skip_bad, &files, &all.inputs.loaded.warnings, err);
    uint64_t bytes = 0;
    HP_EACH (file, files)
        bytes += file->bytes;
    cli_progress_start(bytes);
    for (size_t i = 0; ok && i < files.len; i++)
        ok = inspect(&all, files.at[i].path, err);
    cli_progress_stop();
    ok = ok && load_profiles(&all, err) && prepare(&all, err) && write_result(&all, err);
    HP_EACH (pickle, all.pickles) {
        hp_store_free(pickle->store);
        free(pickle->links.at);
    }
    free(all.pickles.at);
    free(all.profiles.at);
    cli_inputs_clear(&all.inputs);
    hp_files_free(&files);
    return ok ? HP_OK : (int)err->status;
}
