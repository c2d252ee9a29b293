/* Who causes the cost of a set of functions. */
#ifndef HP_ANALYZE_CALLERS_CALLERS_H
#define HP_ANALYZE_CALLERS_CALLERS_H

#include "analyze/callers/function_cost.h"
#include "analyze/callers/ownership.h"

struct hp_callers {
    hp_function_costs blame;   /* the functions that call into the set */
    hp_function_costs origins; /* the nearest functions of the user's above it */
    hp_function_costs path;    /* from the first blamed function outwards, while that is proven */
};

struct hp_callers hp_find_callers(const struct hp_function_set *set,
                                  const struct hp_context *context);

void hp_callers_free(struct hp_callers *callers);

/* The same for each kind of evidence. A table has call trees, or edges with only counts. */
void hp_callers_in_stacks(const struct hp_function_set *set, const struct hp_context *context,
                          struct hp_callers *callers);
void hp_callers_in_edges(const struct hp_function_set *set, const struct hp_context *context,
                         struct hp_callers *callers);
void hp_callers_in_rows(const struct hp_function_set *set, const struct hp_context *context,
                        struct hp_callers *callers);

/* By function: whether the search for an origin ends there. The caller frees it. */
bool *hp_possible_origins(const struct hp_function_set *set, const struct hp_context *context);

/* A path ends here, or where the proven part falls below this fraction of where it began. */
enum { HP_LONGEST_PATH = 24 };
#define HP_PATH_FRACTION 0.25

#endif
