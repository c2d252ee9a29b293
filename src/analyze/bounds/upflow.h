/* Estimates, from edges alone, through which callers a set's time was reached: each function
 * passes its part on to its callers in proportion to their edges. */
#ifndef HP_ANALYZE_BOUNDS_UPFLOW_H
#define HP_ANALYZE_BOUNDS_UPFLOW_H

#include "analyze/bounds/cost.h"

struct hp_upflow {
    hp_weight *through; /* by function */
    hp_weight *along;   /* by edge */
    hp_ids order;       /* every function, callers first */
};

/* The flow ends at functions in `stops`. Without any (NULL), it passes each function only once. */
struct hp_upflow hp_upflow_new(const struct hp_function_set *set, const bool *stops);
void hp_upflow_free(struct hp_upflow *flow);

#endif
