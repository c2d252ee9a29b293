/* The time during which at least one function of a set is on the stack, as far as a profile's
 * evidence can prove it. analyze/bounds/README.md explains the method. */
#ifndef HP_ANALYZE_BOUNDS_COST_H
#define HP_ANALYZE_BOUNDS_COST_H

#include "analyze/bounds/evidence.h"

enum hp_certainty {
    HP_EXACT,
    HP_BOUNDED,  /* the truth lies between low and high; the value is an estimate within them */
    HP_AT_LEAST, /* the value is `low`, and the truth may be much more */
    HP_ESTIMATE, /* the input contradicts itself or was scaled, so even the bounds are unsure */
};

/* Always 0 <= low <= value <= high <= the profile's total. */
struct hp_cost {
    hp_weight value, low, high;
    enum hp_certainty certainty;
};

const char *hp_certainty_name(enum hp_certainty certainty);

/* Orders and clamps the three numbers, and names their certainty. */
struct hp_cost hp_cost_between(const struct hp_profile *p, hp_weight low, hp_weight value,
                               hp_weight high);

/* A cost that stacks or call trees show, where `lost` more may hide behind lost frames. */
struct hp_cost hp_cost_seen(const struct hp_profile *p, hp_weight seen, hp_weight lost);

/* A function's inclusive cost, or NAN. Threads and overlapping rows can push the recorded one past
 * the whole. */
static inline hp_weight hp_total_of(const struct hp_profile *p, hp_function_id f) {
    return p->functions.at[f].total > p->total ? p->total : p->functions.at[f].total;
}

static inline bool hp_is_gap(const struct hp_profile *p, hp_node_id n) {
    return hp_kind_of(p, p->nodes.at[n].function) == HP_GAP;
}

/* The weight of the stacks that have lost frames. */
hp_weight hp_lost_weight(const struct hp_profile *p);

/* Makes `part` no larger, and no more certain, than the whole that it belongs to. */
struct hp_cost hp_cost_part_of(struct hp_cost part, struct hp_cost whole);

/* A set of functions, with where it is entered and what runs beneath it. */
struct hp_function_set {
    const struct hp_profile *profile;
    hp_ids members;
    bool *is_member; /* by function */
    struct hp_cost cost;
    bool inconsistent; /* the profile's figures for these functions contradict one another */

    hp_ids entries; /* the nodes of members that have no member above them */

    /* With edge evidence, by function: the most time it can spend beneath a member, the most it
     * can spend with no member above it, and the likely fraction of its time that is beneath. */
    hp_weight *most_beneath, *most_outside;
    double *fraction_beneath;
};

/* Copies the ids, which may repeat. The profile must be finished. */
struct hp_function_set hp_set_new(const struct hp_profile *p, const hp_ids *functions);
void hp_set_free(struct hp_function_set *set);

/* Appends the nodes from `start` up to `end` that are members and have none above them there. */
void hp_find_entries(const struct hp_profile *p, const bool *is_member, hp_node_id start,
                     hp_node_id end, hp_ids *entries);

struct hp_cost hp_cost_of(const struct hp_profile *p, const hp_ids *functions);

/* The cost of `functions` while they run beneath, or as part of, `outer`.
 * Flat evidence can prove this only from call trees; without them it is at least 0. */
struct hp_cost hp_cost_within(const struct hp_function_set *outer, const hp_ids *functions);
struct hp_cost hp_set_within(const struct hp_function_set *outer,
                             const struct hp_function_set *inner);

#endif
