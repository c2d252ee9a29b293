/* Budgets on what `record` counts: queries=20, copies=+0, bytes:/price/=50kB, calls@cache=5. */
#ifndef HP_COMPARE_BUDGET_COUNTS_H
#define HP_COMPARE_BUDGET_COUNTS_H

#include "compare/budget.h"

/* Whether the budget is of this kind. For other inputs, these are names of functions or types. */
bool hp_limits_counts(const struct hp_check *check, const struct hp_budget *budget);

/* Each request must keep the budget, on average over its runs; without requests, the whole run
 * must. What may have been missed is part of the upper bound. Adds an outcome for each request that
 * does not, or else for the one that comes closest. */
bool hp_check_counts(const struct hp_check *check, const struct hp_budget *budget,
                     hp_outcomes *outcomes, struct hp_error *err);

#endif
