/* Everything that is known about one category or function. */
#ifndef HP_ANALYZE_EXPLANATION_H
#define HP_ANALYZE_EXPLANATION_H

#include "analyze/analysis.h"
#include "analyze/callers/paths.h"

struct hp_explanation {
    const struct hp_analysis *analysis;
    const struct hp_diagnosis *diagnosis;
    const struct hp_category *category; /* with its parts and advice; NULL for other subjects */
    struct hp_category subject;
    hp_function_costs members, callees; /* callees are called directly, and are not members */
    struct hp_call_paths paths;
    hp_warnings warnings;
};

/* Borrows `what`. Fails if no profile has anything that matches. */
struct hp_explanation *hp_explain(const struct hp_analysis *analysis,
                                  const struct hp_analysis_options *options, const char *what,
                                  struct hp_error *err);
void hp_explanation_free(struct hp_explanation *explanation);

#endif
