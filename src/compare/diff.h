/* What changed between two runs. */
#ifndef HP_COMPARE_DIFF_H
#define HP_COMPARE_DIFF_H

#include "analyze/analysis.h"
#include "compare/causes.h"

/* Arrays of two are indexed by HP_BEFORE and HP_AFTER. */
struct hp_change {
    char *name;
    const char *category;       /* of a caller's or origin's row; otherwise NULL */
    hp_function_id function[2]; /* in each side's profile; HP_NONE where it is absent */
    struct hp_cost cost[2];     /* inclusive, before `scale` is applied */
    hp_weight self[2];          /* of a function's row; otherwise NAN */
    hp_weight delta;            /* after, less before times `scale` */
};

typedef HP_VEC(struct hp_change) hp_changes;

/* Lists are sorted by the size of the change. In a pickle, the functions are its types. */
struct hp_diff {
    const struct hp_analysis *analysis[2];
    const struct hp_diagnosis *side[2];
    double scale;             /* 1, or what makes the first total equal the second */
    struct hp_cost unseen[2]; /* the cost of something that a side does not show */
    hp_changes categories, callers, origins, functions, paths;
    hp_causes causes;
    hp_warnings warnings;
};

/* The later side, unless the function has vanished from it. */
static inline int hp_naming_side(const struct hp_change *change) {
    return change->function[HP_AFTER] != HP_NONE ? HP_AFTER : HP_BEFORE;
}

static inline const char *hp_change_status(const struct hp_change *change) {
    if ((change->function[HP_BEFORE] == HP_NONE) == (change->function[HP_AFTER] == HP_NONE))
        return NULL;
    return change->function[HP_BEFORE] == HP_NONE ? "new" : "vanished";
}

static inline hp_weight hp_scaled(const struct hp_diff *diff, int side, hp_weight weight) {
    return side == HP_BEFORE ? weight * diff->scale : weight;
}

/* Whether the two can be subtracted: the same unit, taken in the same way. */
bool hp_comparable(const struct hp_profile *a, const struct hp_profile *b);

/* Fails with the reason why they cannot. Always false. */
bool hp_fail_incomparable(const struct hp_profile *before, const struct hp_profile *after,
                          struct hp_error *err);

/* Borrows both. Fails when they have no measure in common, saying why. */
struct hp_diff *hp_diff_new(const struct hp_analysis *before, const struct hp_analysis *after,
                            bool normalize, struct hp_error *err);
void hp_diff_free(struct hp_diff *diff);

/* The functions ranked by own cost, where that is known: by inclusive cost, one change shows again
 * in each of its callers. The rows borrow their names; the caller frees `.at`. */
hp_changes hp_own_changes(const struct hp_diff *diff);

/* The functions that only one run has; likewise borrowed. */
hp_changes hp_replaced_functions(const struct hp_diff *diff);

#endif
