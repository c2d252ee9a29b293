/* The heaviest call paths into a region: exact from stacks, estimated from edges. */
#ifndef HP_ANALYZE_CALLERS_PATHS_H
#define HP_ANALYZE_CALLERS_PATHS_H

#include "analyze/bounds/cost.h"

struct hp_call_path {
    hp_ids functions; /* from the region's entry outwards */
    struct hp_cost cost;
};

typedef HP_VEC(struct hp_call_path) hp_call_paths;

/* Heaviest first, without those under half a percent of the region. */
hp_call_paths hp_heaviest_paths(const struct hp_function_set *set);
void hp_call_paths_free(hp_call_paths *paths);

#endif
