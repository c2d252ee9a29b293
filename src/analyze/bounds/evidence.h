/* What each kind of evidence can prove, and how: stacks, timed edges, or rows alone.
 * Code that depends on the kind asks this table; analyze/evidence.c fills it. */
#ifndef HP_ANALYZE_BOUNDS_EVIDENCE_H
#define HP_ANALYZE_BOUNDS_EVIDENCE_H

#include "model/profile.h"

struct hp_callers;
struct hp_context;
struct hp_copier;
struct hp_cost;
struct hp_function_set;
struct hp_call_paths;
struct hp_work;

struct hp_evidence_table {
    bool has_stacks;      /* every sample has its stack, unless frames were lost */
    bool has_timed_edges; /* costs are bounded from both sides by the time of each call */
    bool shows_all;       /* what is not listed did not happen; otherwise costs are lower bounds */

    /* Fills the cost of a set that has its members and entries. */
    void (*measure)(struct hp_function_set *set);

    /* The cost of `inner` beneath `outer`. `shared` is the members of both. */
    struct hp_cost (*within)(const struct hp_function_set *outer,
                             const struct hp_function_set *inner, const hp_ids *shared);

    /* The cost of `f` when called directly by several functions, from the sum of those edges and
     * the largest. */
    struct hp_cost (*called_by_several)(const struct hp_profile *p, hp_function_id f, hp_weight sum,
                                        hp_weight largest, hp_weight lost);

    void (*find_callers)(const struct hp_function_set *set, const struct hp_context *context,
                         struct hp_callers *callers);
    void (*find_paths)(const struct hp_function_set *set, struct hp_call_paths *paths);

    /* Gives each own time to the nearest editable function at or above it. */
    void (*share_out)(struct hp_work *work);

    /* Copies the time within the set, or the rest. */
    void (*keep)(struct hp_copier *c, const struct hp_function_set *set, bool within);
};

const struct hp_evidence_table *hp_evidence(const struct hp_profile *p);

#endif
