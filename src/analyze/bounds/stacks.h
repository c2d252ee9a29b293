/* What stacks prove about a set of functions, and what rows do with their call trees. */
#ifndef HP_ANALYZE_BOUNDS_STACKS_H
#define HP_ANALYZE_BOUNDS_STACKS_H

#include "analyze/bounds/cost.h"

/* What stacks or rows prove of the set's cost, by the string id of each command.
 * The caller frees it. */
hp_weight *hp_cost_by_command(const struct hp_function_set *set);

/* See struct hp_evidence_table. */
void hp_measure_stacks(struct hp_function_set *set);
void hp_measure_rows(struct hp_function_set *set);
struct hp_cost hp_within_stacks(const struct hp_function_set *outer,
                                const struct hp_function_set *inner, const hp_ids *shared);
struct hp_cost hp_within_rows(const struct hp_function_set *outer,
                              const struct hp_function_set *inner, const hp_ids *shared);
struct hp_cost hp_called_by_several_in_stacks(const struct hp_profile *p, hp_function_id f,
                                              hp_weight sum, hp_weight largest, hp_weight lost);

#endif
