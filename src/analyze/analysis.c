#include "analyze/analysis.h"

#include "analyze/flaws.h"
#include "analyze/requests/missed.h"
#include "analyze/source/site.h"
#include "analyze/topics.h"
#include "base/sort.h"

const struct hp_diagnosis *hp_main_diagnosis(const struct hp_analysis *analysis) {
    return analysis->joined ? analysis->joined : analysis->ranked.at[0];
}

static struct hp_diagnosis diagnose(const struct hp_profile *p,
                                    const struct hp_analysis_options *options, bool paired,
                                    hp_warnings *warnings) {
    struct hp_diagnosis d = hp_diagnose(p, options);
    hp_weed_topics(&d);
    hp_warn_about_flaws(&d, paired, warnings);
    if (options->find_sites)
        hp_find_sites(&d, &options->source_roots, warnings);
    return d;
}

static int by_worth(const void *left, const void *right) {
    const struct hp_diagnosis *const *a = left, *const *b = right;
    return hp_tells_more(*b, *a) - hp_tells_more(*a, *b);
}

struct hp_analysis *hp_analyze(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options) {
    struct hp_analysis *analysis = HP_NEW(struct hp_analysis, 1);
    analysis->loaded = loaded;
    analysis->warnings = hp_warnings_copy(&loaded->warnings);
    bool has_python = false;
    HP_EACH (p, loaded->profiles)
        has_python = has_python || hp_has_kind(*p, HP_PYTHON);
    HP_EACH (p, loaded->profiles)
        HP_PUSH(analysis->diagnoses, diagnose(*p, options, has_python, &analysis->warnings));
    HP_EACH (d, analysis->diagnoses) {
        hp_find_doubts(d, loaded, &analysis->warnings);
        HP_PUSH(analysis->ranked, d);
    }
    HP_SORT(analysis->ranked, by_worth);
    struct hp_profile *joined =
        hp_combine(&analysis->diagnoses, &analysis->combined, &analysis->warnings);
    if (joined) {
        hp_warnings said_already = {0};
        analysis->joined = HP_NEW(struct hp_diagnosis, 1);
        *analysis->joined = diagnose(joined, options, true, &said_already);
        hp_find_doubts(analysis->joined, loaded, &said_already);
        hp_warnings_clear(&said_already);
    }
    return analysis;
}

void hp_analysis_free(struct hp_analysis *analysis) {
    if (!analysis)
        return;
    HP_EACH (row, analysis->combined)
        hp_combined_free(row);
    HP_EACH (d, analysis->diagnoses)
        hp_diagnosis_free(d);
    if (analysis->joined) {
        hp_diagnosis_free(analysis->joined);
        hp_profile_free((struct hp_profile *)analysis->joined->profile);
    }
    hp_warnings_clear(&analysis->warnings);
    free(analysis->joined);
    free(analysis->combined.at);
    free(analysis->ranked.at);
    free(analysis->diagnoses.at);
    free(analysis);
}
