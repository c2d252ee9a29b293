/* Ranks functions by how likely it is that changing them removes much of the cost.
 *
 * Suspicion starts where the work is done. Each function keeps a part and passes the rest to its
 * callers, since a cost can also be removed by not asking for it. README.md has the reasons.
 */
#ifndef HP_FINDINGS_SUSPECTS_H
#define HP_FINDINGS_SUSPECTS_H

#include "analyze/work.h"

struct hp_suspect {
    hp_function_id function;
    bool only_calls; /* it is suspect mostly for what its editable callees do */
    hp_weight work;  /* without waiting */
    double score;
};

typedef HP_VEC(struct hp_suspect) hp_suspects;

/* Of two that keep as much suspicion, the one that covers more of the time can save more. */
static inline double hp_score(const struct hp_profile *p, hp_weight kept, hp_weight covered) {
    return hp_share(p, kept) * sqrt(hp_share(p, fmax(covered, kept)));
}

/* The editable Python function with the smallest total that is at least `least`, or HP_NONE.
 * `passed_over` is by function, such as a diagnosis's `category_of`, or NULL. */
hp_function_id hp_smallest_above(const struct hp_work *work, hp_weight least,
                                 const char *const *passed_over);

/* The one with the smallest total that still covers most of what the largest does. */
hp_function_id hp_find_neck(const struct hp_work *work, const char *const *passed_over);

/* Best first, without those that could not matter. The caller frees `.at`. */
hp_suspects hp_rank_suspects(const struct hp_diagnosis *d, const struct hp_work *work);

#endif
