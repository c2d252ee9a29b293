/* The libFuzzer target of every reader. FUZZ_FORMAT names one; without it the input also goes
 * through detection, as any file does. A quarter of what loads is analysed and written too.
 * With FUZZ_EXPORTS, all that loads is exported in each format, which must then be readable. */
#include "analyze/prepare/prepare.h"
#include "export/export.h"
#include "export/graph.h"
#include "read/formats.h"
#include "read/load.h"
#include "report/report.h"
#include "results/results.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_cost(const struct hp_profile *p, struct hp_cost cost) {
    if (!(0 <= cost.low && cost.low <= cost.value && cost.value <= cost.high &&
          cost.high <= p->total))
        abort();
}

static void check_costs(const struct hp_diagnosis *d) {
    HP_EACH (category, d->categories) {
        check_cost(d->profile, category->set.cost);
        HP_EACH (caller, category->blame)
            check_cost(d->profile, caller->cost);
        HP_EACH (origin, category->origins)
            check_cost(d->profile, origin->cost);
    }
}

/* The input's size picks one view, which keeps each run short and a failure repeatable. */
static void write_one_view(const struct hp_analysis *analysis, size_t size) {
    static FILE *sink;
    sink = sink ? sink : fopen("/dev/null", "w");
    struct hp_view view = {sink, (enum hp_format)(size % 5), .limit = -1, .columns = 80};
    struct hp_error err;
    struct hp_analysis_options options = {0};
    struct hp_diff *diff = size % 7 == 0 ? hp_diff_new(analysis, analysis, true, &err) : NULL;
    struct hp_explanation *e = size % 7 == 1 ? hp_explain(analysis, &options, "*e", &err) : NULL;
    if (diff)
        hp_write_diff(&view, diff);
    else if (e)
        hp_write_explanation(&view, e);
    else
        hp_write_report(&view, analysis);
    hp_explanation_free(e);
    hp_diff_free(diff);
}

static FILE *new_file(void) {
    return fdopen(memfd_create("input", MFD_CLOEXEC), "w");
}

/* Closes the file. */
static bool load(FILE *file, const char *format, struct hp_loaded *loaded, struct hp_error *err) {
    fflush(file);
    struct hp_file named = {hp_format("/proc/self/fd/%d", fileno(file)), (uint64_t)ftell(file)};
    struct hp_load_options options = {format, .jobs = 1, .limits = hp_default_limits()};
    options.limits.max[HP_LIMIT_DECOMPRESSED] = 1 << 20;
    bool ok = hp_load(&(hp_files){&named, 1, 1}, &options, loaded, err);
    free(named.path);
    fclose(file);
    return ok;
}

/* Rounding can leave nothing, sums can pass what one number of an input may be, and a folded stack
 * of one frame can be taken for prose. */
static void read_back(FILE *file, const char *format) {
    struct hp_loaded loaded = {0};
    struct hp_error err;
    if (!load(file, format, &loaded, &err) &&
        !hp_glob("*empty*|*too large*|*--raise-limit*|*joined by semicolons*",
                 hp_str(err.message))) {
        fprintf(stderr, "the %s export cannot be read: %s\n", format, err.message);
        abort();
    }
    hp_loaded_clear(&loaded);
}

static void export_all(const struct hp_diagnosis *d) {
    const struct hp_exporter *format;
    for (size_t i = 0; (format = hp_exporter_at(i)); i++) {
        struct hp_exporting e = {.out = new_file(), .diagnosis = d, .title = "input", .limit = -1};
        hp_warnings warnings = {0};
        if (hp_export(format, e, &warnings, &(struct hp_error){0}) && hp_reader_named(format->name))
            read_back(e.out, format->name);
        else
            fclose(e.out);
        hp_warnings_clear(&warnings);
    }
}

static void analyse(struct hp_loaded *loaded, size_t size, bool exports) {
    struct hp_analysis *analysis = hp_results(loaded, &(struct hp_analysis_options){0});
    HP_EACH (d, analysis->diagnoses) {
        check_costs(d);
        if (exports)
            export_all(d);
    }
    if (!exports)
        write_one_view(analysis, size);
    hp_analysis_free(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *input = new_file();
    fwrite(data, 1, size, input);
    struct hp_loaded loaded = {0};
    struct hp_error err;
    bool exports = getenv("FUZZ_EXPORTS"), ok = load(input, getenv("FUZZ_FORMAT"), &loaded, &err);
    if (ok && exports && size % 8 == 0) {
        FILE *graph = new_file();
        hp_write_graph(graph, &loaded);
        read_back(graph, "graph");
    } else if (ok && hp_prepare(&loaded, &(struct hp_filter){0}, &err) &&
               (exports || size % 4 == 0)) { /* analysis takes longer than most parsers */
        analyse(&loaded, size, exports);
    }
    hp_loaded_clear(&loaded);
    return 0;
}
