/* What caller edges prove about a set. docs/bounds.md gives the reasoning. */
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

/* An edge's time, allowing for the rounding of a printed listing. */
static inline hp_weight hp_edge_most(const struct hp_profile *p, const struct hp_edge *edge) {
    return edge->total + p->rounding;
}

/* A function that is listed only as a caller may have taken any time. */
static inline hp_weight hp_function_most(const struct hp_profile *p, hp_function_id f) {
    return isnan(p->functions.at[f].total) ? p->total : p->functions.at[f].total + p->rounding;
}

#endif
