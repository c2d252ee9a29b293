/* Orders of a call graph in which callers come before their callees. */
#ifndef HP_ANALYZE_BOUNDS_CALL_ORDER_H
#define HP_ANALYZE_BOUNDS_CALL_ORDER_H

#include "model/profile.h"

/* The functions reachable from `starts`, starts included, callers first except where calls form a
 * cycle. Calls of `closed` functions (may be NULL) are not followed. The caller frees `.at`. */
hp_ids hp_call_order(const struct hp_profile *p, const hp_ids *starts, const bool *closed);

/* Groups of functions that can all reach one another; one on no cycle is a group of its own. */
struct hp_cycles {
    uint32_t count;
    hp_function_id *functions; /* group i is from starts[i] up to starts[i + 1] */
    uint32_t *starts;
    uint32_t *cycle_of; /* by function, or HP_NONE */
};

/* Groups those of a call order that are not closed, keeping callers first. */
struct hp_cycles hp_find_cycles(const struct hp_profile *p, const hp_ids *order,
                                const bool *closed);
void hp_cycles_free(struct hp_cycles *cycles);

#endif
