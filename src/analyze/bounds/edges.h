/* What caller edges prove about a set. analyze/bounds/README.md gives the reasoning. */
#ifndef HP_ANALYZE_BOUNDS_EDGES_H
#define HP_ANALYZE_BOUNDS_EDGES_H

#include "analyze/bounds/cost.h"

/* See struct hp_evidence_table. Measuring fills the set's three arrays too. */
void hp_measure_edges(struct hp_function_set *set);
struct hp_cost hp_within_edges(const struct hp_function_set *outer,
                               const struct hp_function_set *inner, const hp_ids *shared);
struct hp_cost hp_called_by_several_in_edges(const struct hp_profile *p, hp_function_id f,
                                             hp_weight sum, hp_weight largest, hp_weight lost);

/* The part of the set's cost that `caller`, which is not a member, enters directly.
 * The value is a raw estimate: over all callers these need not add up to the set's. */
struct hp_cost hp_entry_cost(const struct hp_function_set *set, hp_function_id caller);

/* The most time that a function can have spent called by no function that the profile lists. */
hp_weight hp_most_from_root(const struct hp_profile *p, hp_function_id f);

/* The part of its time that its edges leave over, if it has such calls. */
hp_weight hp_likely_from_root(const struct hp_profile *p, hp_function_id f);

/* cProfile drops one of two functions with the same key, and that time leaves the total only. */
#define HP_EDGE_TOLERANCE 0.02

/* A call cannot outlast its caller. cProfile writes such an edge when another thread, or another
 * function with the same key, made the call. A caller that never returned has no time to go by. */
static inline bool hp_is_false_edge(const struct hp_profile *p, const struct hp_edge *edge) {
    hp_weight slack = p->total * HP_EDGE_TOLERANCE + 2 * p->rounding;
    if (!(edge->total > slack))
        return false;
    const struct hp_function *caller = &p->functions.at[edge->caller];
    return caller->primitive_calls > 0 && edge->total > caller->total + slack;
}

/* When a function recurses, its own time is beneath its callees too. */
static inline hp_weight hp_time_for_callees(const struct hp_profile *p, hp_function_id f) {
    const struct hp_function *function = &p->functions.at[f];
    return hp_recurses(p, f) ? function->total : fmax(function->total - function->self, 0);
}

/* The time that an edge can be believed to have. That of a false one came from an unknown caller.
 */
static inline hp_weight hp_edge_time(const struct hp_profile *p, const struct hp_edge *edge) {
    return hp_is_false_edge(p, edge) ? 0 : edge->total;
}

/* The most that it can have, allowing for the rounding of a printed listing. */
static inline hp_weight hp_edge_most(const struct hp_profile *p, const struct hp_edge *edge) {
    return (hp_is_false_edge(p, edge) ? hp_time_for_callees(p, edge->caller) : edge->total) +
           p->rounding;
}

/* The costliest edge into `f` from another function; NULL when there is none. */
static inline const struct hp_edge *hp_heaviest_call_of(const struct hp_profile *p,
                                                        hp_function_id f) {
    const struct hp_edge *best = NULL;
    HP_EACH_CALLER (edge, p, f)
        if (edge->caller != f && (!best || edge->total > best->total))
            best = edge;
    return best;
}

/* A function that is listed only as a caller may have taken any time. */
static inline hp_weight hp_function_most(const struct hp_profile *p, hp_function_id f) {
    return isnan(p->functions.at[f].total) ? p->total : p->functions.at[f].total + p->rounding;
}

#endif
