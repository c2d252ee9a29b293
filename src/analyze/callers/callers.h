/* The lists that say who causes a category's cost and what it is made of. */
#ifndef HP_ANALYZE_CALLERS_CALLERS_H
#define HP_ANALYZE_CALLERS_CALLERS_H

#include "analyze/analysis.h"
#include "analyze/callers/ownership.h"

/* Each fills `blame`, `origins` and `path`: one from stacks or call trees, one from edges. */
void hp_blame_by_stacks(struct hp_category *category, const struct hp_context *context);
void hp_blame_by_edges(struct hp_category *category, const struct hp_context *context);

/* Fills `blame` for a flat profile whose edges have only counts. */
void hp_blame_by_counts(struct hp_category *category);

/* Fills `inside`, `outer_calls` and `calls`. */
void hp_look_inside(struct hp_category *category, const struct hp_context *context);

/* Everything above, as the evidence allows, for a category that has its region. */
void hp_examine(struct hp_category *category, const struct hp_context *context);

static inline struct hp_function_cost hp_function_cost(hp_function_id function,
                                                       struct hp_cost cost) {
    return (struct hp_function_cost){
        .function = function, .cost = cost, .calls = NAN, .next = HP_NONE};
}

/* By function: whether the search for an origin ends there. The caller frees it. */
bool *hp_possible_origins(const struct hp_function_set *set, const struct hp_context *context);

void hp_sort_function_costs(hp_function_costs *rows);
void hp_function_costs_free(hp_function_costs *rows);

/* A path ends here, or where the proven part falls below this fraction of where it began. */
enum { HP_LONGEST_PATH = 24 };
#define HP_PATH_FRACTION 0.25

#endif
