/* What dominates beneath a set of functions. */
#ifndef HP_ANALYZE_INSIDE_H
#define HP_ANALYZE_INSIDE_H

#include "analyze/callers/function_cost.h"
#include "analyze/callers/ownership.h"

hp_function_costs hp_look_inside(const struct hp_function_set *set,
                                 const struct hp_context *context);

/* Of the set's main function: 600 copies made 802,200 calls. NAN where they were not counted. */
void hp_count_calls(const struct hp_function_set *set, double *outer_calls, double *calls);

#endif
