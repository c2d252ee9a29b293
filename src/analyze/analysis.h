/* The diagnoses of all profiles of a run, and what joins them. */
#ifndef HP_ANALYZE_ANALYSIS_H
#define HP_ANALYZE_ANALYSIS_H

#include "analyze/native/combine.h"
#include "analyze/prepare/prepare.h"

struct hp_analysis {
    const struct hp_loaded *loaded;
    const struct hp_filter *filter; /* borrowed: what the profiles were narrowed by, or NULL */
    hp_warnings warnings;
    hp_diagnoses diagnoses;                     /* one per loaded profile, in order */
    HP_VEC(const struct hp_diagnosis *) ranked; /* the same, by hp_tells_more */
    hp_combination combined;

    /* The Python profile with the native one grafted beneath its builtins, or NULL. */
    struct hp_diagnosis *joined;
};

/* Borrows `loaded`, whose profiles must be finished. */
struct hp_analysis *hp_analyze(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options);
void hp_analysis_free(struct hp_analysis *analysis);

/* The one graph to draw or export: the joined one if there is one, else the leading one. */
const struct hp_diagnosis *hp_main_diagnosis(const struct hp_analysis *analysis);

#endif
