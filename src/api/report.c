/* The public interface of include/hotpickle.h. */
#include "report/report.h"
#include "analyze/prepare/prepare.h"
#include "base/locale.h"
#include "read/load.h"
#include "results/results.h"

#include <errno.h>

struct hp_report {
    struct hp_loaded loaded;
    struct hp_analysis *analysis;
};

static struct hp_report *open_report(const char *const *paths, size_t count, struct hp_error *err) {
    struct hp_report *report = HP_NEW(struct hp_report, 1);
    hp_files files = {0};
    bool ok = hp_list_files(&(hp_names){(const char **)paths, count, count}, false, &files,
                            &report->loaded.warnings, err) &&
              hp_load(&files, &(struct hp_load_options){.limits = hp_default_limits()},
                      &report->loaded, err) &&
              hp_prepare(&report->loaded, &(struct hp_filter){.source_roots = &(hp_names){0}}, err);
    hp_files_free(&files);
    if (!ok) {
        hp_report_free(report);
        return NULL;
    }
    report->analysis =
        hp_results(&report->loaded, &(struct hp_analysis_options){.find_sites = true});
    return report;
}

struct hp_report *hp_report_open(const char *const *paths, size_t count, struct hp_error *err) {
    locale_t callers = uselocale(hp_plain_locale());
    struct hp_report *report = open_report(paths, count, err);
    uselocale(callers);
    return report;
}

void hp_report_free(struct hp_report *report) {
    if (!report)
        return;
    hp_analysis_free(report->analysis);
    hp_loaded_clear(&report->loaded);
    free(report);
}

bool hp_report_profile(const struct hp_report *report, size_t profile,
                       struct hp_profile_summary *summary) {
    if (profile >= report->loaded.profiles.len)
        return false;
    const struct hp_profile *p = report->loaded.profiles.at[profile];
    *summary = (struct hp_profile_summary){p->measure.unit, hp_evidence_name(p->measure.evidence),
                                           hp_value(p, p->total)};
    return true;
}

bool hp_report_category(const struct hp_report *report, size_t profile, size_t category,
                        struct hp_category_summary *summary) {
    if (profile >= report->loaded.profiles.len ||
        category >= report->analysis->diagnoses.at[profile].categories.len)
        return false;
    const struct hp_category *c = &report->analysis->diagnoses.at[profile].categories.at[category];
    const struct hp_profile *p = c->set.profile;
    hp_function_id caller = hp_first_proven(&c->blame);
    *summary = (struct hp_category_summary){
        .name = c->name,
        .certainty = hp_certainty_name(c->set.cost.certainty),
        .share = hp_share(p, c->set.cost.value),
        .low = hp_share(p, c->set.cost.low),
        .high = hp_share(p, c->set.cost.high),
        .caller = caller == HP_NONE ? NULL : hp_name_of(p, caller).at,
    };
    return true;
}

bool hp_report_write(const struct hp_report *report, const char *format, FILE *out,
                     struct hp_error *err) {
    struct hp_view view = {.out = out, .limit = -1, .columns = HP_USUAL_COLUMNS};
    for (struct hp_str rest = hp_str(HP_FORMAT_NAMES); rest.len; view.format++) {
        if (hp_str_is(hp_str_field(&rest, '|'), format)) {
            locale_t callers = uselocale(hp_plain_locale());
            hp_write_report(&view, report->analysis);
            uselocale(callers);
            return (fflush(out) == 0 && !ferror(out)) ||
                   hp_fail(err, "cannot write the report: %s", strerror(errno));
        }
    }
    return hp_fail_usage(err, "the formats are " HP_FORMAT_NAMES ", not '%s'", format);
}
