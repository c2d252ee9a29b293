#include "report/pickle/measure.h"
#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/programs.h"
#include "model/path.h"
#include "python/interpreter.h"
#include "read/formats.h"
#include "read/pstats/file.h"

#include <inttypes.h>
#include <unistd.h>

enum { USUAL_TIMEOUT_SECONDS = 300 };

static uint64_t usual_memory_mb(void) {
    long pages = sysconf(_SC_PHYS_PAGES), page_bytes = sysconf(_SC_PAGESIZE);
    return pages > 0 ? ((uint64_t)pages * (uint64_t)page_bytes >> 20) * 3 / 4 : 0;
}

/* What cloudpickle or dill wrote, pickle itself usually cannot. */
static const char *pickler_of(const struct hp_anatomy *a) {
    HP_EACH (id, a->globals) {
        struct hp_str name = hp_global_name(&a->names, *id);
        if (hp_str_starts(name, "cloudpickle.") || hp_str_starts(name, "dill."))
            return name.at[0] == 'c' ? "cloudpickle" : "dill";
    }
    return "pickle";
}

static bool run_child(const struct cli_args *args, struct hp_str data, const struct hp_anatomy *a,
                      struct hp_measurement *m, struct hp_error *err) {
    if (a->buffers || a->persistent_ids)
        return hp_fail(err, "it cannot be loaded alone: it refers to %s outside the file",
                       a->buffers ? "out-of-band buffers" : "persistent ids");
    char *python = cli_user_python(args);
    char *directory = hp_str_copy(hp_path_directory(hp_str(args->operands.at[0])));
    struct hp_measure_request request = {
        .data = data,
        .python = python,
        .directory = directory,
        .container = a->container,
        .pickler = pickler_of(a),
        .protocol = a->protocol,
        .streams = a->streams,
        .shares_memo = a->shares_memo,
        .python2 = a->python2,
        .timeout_seconds =
            args->timeout_seconds < 0 ? USUAL_TIMEOUT_SECONDS : (uint64_t)args->timeout_seconds,
        .memory_mb = args->memory_mb < 0 ? usual_memory_mb() : (uint64_t)args->memory_mb,
    };
    bool ok = hp_measure_pickle(&request, m, err);
    free(directory);
    free(python);
    return ok;
}

static struct hp_store *read_value(const struct cli_args *args, const char *path,
                                   struct hp_error *err) {
    bool is_store;
    struct hp_source *source = hp_open_input(path, &args->load.limits, &is_store, err);
    if (!source)
        return NULL;
    const struct hp_reader *reader =
        hp_detect_reader(hp_str_head(hp_source_peek(source, HP_PROBE_BYTES), HP_PROBE_BYTES));
    struct hp_store_request request = {path,
                                       source,
                                       &args->load.store,
                                       &args->load.limits,
                                       .jobs = 1,
                                       .keeping = HP_KEEP_DATA,
                                       .detailed = 1};
    hp_warnings ignored = {0};
    struct hp_store *store = hp_read_store(&request, &ignored, err);
    if (!store && !is_store && reader && reader != hp_reader_named("pickle"))
        hp_fail(err, "this is not a pickle but %s input; `hotpickle report` reads profiles",
                reader->name);
    hp_warnings_clear(&ignored);
    hp_source_free(source);
    return store;
}

/* The walker goes first: it says where a damaged file is damaged, and how to load a sound one. */
static bool measure(const struct cli_args *args, struct hp_measured_pickle *pickle,
                    struct hp_measurement *m, struct hp_error *err) {
    struct hp_store *store = read_value(args, pickle->path, err);
    if (!store)
        return false;
    const struct hp_anatomy *a = NULL;
    HP_EACH (value, store->values)
        a = value->anatomy ? value->anatomy : a;
    bool ok = a && store->pickles == 1
                  ? run_child(args, hp_buffer_str(&store->data), a, m, err)
                  : hp_fail(err,
                            "this store has %" PRIu64 " pickles; `hotpickle pickle` lists its "
                            "keys, and --key picks one to measure",
                            store->pickles);
    if (ok) {
        pickle->bytes = a->bytes;
        pickle->protocol = a->protocol;
    }
    hp_store_free(store);
    return ok;
}

static bool analyze(const struct cli_args *args, const struct hp_measured_pickle *pickle,
                    struct cli_inputs *inputs, struct hp_error *err) {
    struct hp_reading in = {
        .path = pickle->path, .loaded = &inputs->loaded, .limits = &args->load.limits, .jobs = 1};
    HP_EACH (failure, pickle->measurement->failures)
        hp_warn(&inputs->loaded.warnings, "not-measured", "%s", *failure);
    HP_PUSH(inputs->loaded.inputs, {hp_str_copy(hp_str(pickle->path)), "pstats", "python"});
    return hp_read_pstats_bytes(&in, hp_buffer_str(&pickle->measurement->profile), err) &&
           cli_analyze_loaded(args, inputs, err);
}

int cli_measure(const struct cli_args *args, struct hp_error *err) {
    const char *path = args->operands.at[0];
    if (!args->trust) {
        hp_fail_usage(err,
                      "measuring loads %s, and loading a pickle runs whatever code it names. Add "
                      "--trust if you know where it came from; `hotpickle pickle` runs none of it",
                      path);
        return (int)err->status;
    }
    char *python = cli_user_python(args);
    hp_python_move_to(python);
    free(python);
    struct hp_measurement m = {0};
    struct hp_measured_pickle pickle = {.path = path, .measurement = &m};
    struct cli_inputs inputs = {0};
    struct cli_output out;
    bool ok = measure(args, &pickle, &m, err) && analyze(args, &pickle, &inputs, err);
    if (!ok)
        hp_error_prefix(err, "%s", path);
    ok = ok && cli_output_open(&out, args, err);
    if (ok) {
        pickle.analysis = inputs.analysis;
        hp_write_measurement(&out.view, &pickle);
        ok = cli_output_close(&out, true, err);
        cli_say_warnings(args, &inputs.analysis->warnings);
    }
    cli_inputs_clear(&inputs);
    hp_measurement_clear(&m);
    return ok ? HP_OK : (int)err->status;
}
