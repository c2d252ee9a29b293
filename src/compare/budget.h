/* Budgets such as deepcopy=10% or total=+50ms, and whether a run keeps them. */
#ifndef HP_COMPARE_BUDGET_H
#define HP_COMPARE_BUDGET_H

#include "analyze/analysis.h"
#include "compare/budget_span.h"

enum hp_quantity {
    HP_SHARE,    /* of the total; as growth, in points */
    HP_AMOUNT,   /* in `unit` */
    HP_CALLS,    /* into the category from outside it */
    HP_RELATIVE, /* growth as a fraction of the baseline's amount */
    HP_UNITLESS, /* without a unit: see budget_counts.h */
};

struct hp_budget {
    const char *text; /* borrowed */
    char *what;       /* "total", "size", or what hp_select takes */
    enum hp_quantity quantity;
    const char *unit;
    bool growth;
    double limit;
};

bool hp_parse_budget(const char *text, struct hp_budget *budget, struct hp_error *err);

struct hp_outcome {
    const struct hp_budget *budget;
    const struct hp_profile *profile;
    struct hp_span measured;
    enum hp_result result;
    bool seen;                     /* the profile has a function that the budget is about */
    hp_function_id caller, origin; /* to blame, where proven; otherwise HP_NONE */

    /* For a budget on counts. */
    bool counted, is_new; /* a new request is in no baseline */
    struct hp_tally tally;
    const struct hp_request *request;   /* NULL for the whole run */
    const struct hp_counted_site *site; /* to blame, or NULL */
    const struct hp_diagnosis *diagnosis;
    char *why; /* it is undecided; otherwise NULL */
};

typedef HP_VEC(struct hp_outcome) hp_outcomes;

void hp_outcomes_free(hp_outcomes *outcomes);

/* Whether an earlier outcome of its budget is undecided for the same reason. */
bool hp_repeats_reason(const hp_outcomes *outcomes, const struct hp_outcome *outcome);

struct hp_check {
    const struct hp_analysis *analysis;
    const struct hp_analysis *const *baselines; /* runs of the earlier code */
    size_t baseline_count;
    const struct hp_analysis_options *options;
    bool normalize;
};

/* Adds an outcome for each profile that can speak to the budget; fails if none can. */
bool hp_check_budget(const struct hp_check *check, const struct hp_budget *budget,
                     hp_outcomes *outcomes, struct hp_error *err);

#endif
