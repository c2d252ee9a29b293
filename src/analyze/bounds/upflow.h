/* Estimates, from edges alone, through which callers a set's time was reached: each function
 * passes its part on to its callers in proportion to their edges. */
#ifndef HP_ANALYZE_BOUNDS_UPFLOW_H
#define HP_ANALYZE_BOUNDS_UPFLOW_H

#include "analyze/bounds/cost.h"

struct hp_upflow {
    hp_weight *through; /* by function */
    hp_weight *along;   /* by edge */
};

/* Every function, callers first. The caller frees `.at`. */
hp_ids hp_all_in_call_order(const struct hp_profile *p);

/* The flow ends at functions in `stops`. Without any (NULL), it passes each function only once. */
struct hp_upflow hp_upflow_new(const struct hp_function_set *set, const bool *stops,
                               const hp_ids *order);
void hp_upflow_free(struct hp_upflow *flow);

#endif
