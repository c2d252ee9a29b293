/* The heaviest call paths into a set: exact from stacks, estimated from edges. */
#ifndef HP_ANALYZE_CALLERS_PATHS_H
#define HP_ANALYZE_CALLERS_PATHS_H

#include "analyze/bounds/cost.h"

struct hp_call_path {
    hp_ids functions; /* from the set's entry outwards */
    struct hp_cost cost;
};

struct hp_call_paths {
    struct hp_call_path *at;
    size_t len, cap;
};

/* Heaviest first, without those under half a percent of the set. */
struct hp_call_paths hp_heaviest_paths(const struct hp_function_set *set);
void hp_call_paths_free(struct hp_call_paths *paths);

/* See struct hp_evidence_table. */
void hp_paths_in_stacks(const struct hp_function_set *set, struct hp_call_paths *paths);
void hp_paths_in_edges(const struct hp_function_set *set, struct hp_call_paths *paths);

#endif
