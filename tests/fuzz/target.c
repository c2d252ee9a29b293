/* The libFuzzer target of every reader. FUZZ_FORMAT names one; without it the input also goes
 * through detection, as any file does. A quarter of what loads is analysed and written too. */
#include "analyze/prepare/prepare.h"
#include "read/load.h"
#include "report/report.h"
#include "results/results.h"

#include <sys/mman.h>
#include <unistd.h>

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int fd = memfd_create("input", MFD_CLOEXEC);
    if (write(fd, data, size) != (ssize_t)size)
        abort();
    struct hp_file file = {hp_format("/proc/self/fd/%d", fd), size};
    struct hp_load_options options = {getenv("FUZZ_FORMAT"), .jobs = 1,
                                      .limits = hp_default_limits()};
    options.limits.max[HP_LIMIT_DECOMPRESSED] = 1 << 20;
    struct hp_loaded loaded = {0};
    struct hp_error err;
    /* Analysis takes longer than most parsers, so only some inputs go on to it. */
    if (hp_load(&(hp_files){&file, 1, 1}, &options, &loaded, &err) &&
        hp_prepare(&loaded, &(struct hp_filter){0}, &err) && size % 4 == 0) {
        struct hp_analysis *analysis = hp_results(&loaded, &(struct hp_analysis_options){0});
        HP_EACH (d, analysis->diagnoses)
            check_costs(d);
        write_one_view(analysis, size);
        hp_analysis_free(analysis);
    }
    hp_loaded_clear(&loaded);
    free(file.path);
    close(fd);
    return 0;
}
