/* --comm, --focus and --ignore. Each takes a finished profile and returns a new, finished one. */
#ifndef HP_ANALYZE_PREPARE_FILTER_H
#define HP_ANALYZE_PREPARE_FILTER_H

#include "analyze/bounds/cost.h"

/* NULL when the profile knows no such command, process or thread. */
struct hp_profile *hp_keep_commands(const struct hp_profile *p, const hp_names *patterns);

/* Keeps the time within the set, or the rest. Stacks give this exactly and edges an estimate;
 * a flat profile only loses rows, and keeps its total. */
struct hp_profile *hp_keep_set(const struct hp_function_set *set, bool within);

/* See struct hp_evidence_table. */
void hp_keep_stacks(struct hp_copier *c, const struct hp_function_set *set, bool within);
void hp_keep_edges(struct hp_copier *c, const struct hp_function_set *set, bool within);
void hp_keep_rows(struct hp_copier *c, const struct hp_function_set *set, bool within);

#endif
