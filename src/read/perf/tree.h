/* Turns the call trees of a `perf report` into stacks, counting no sample twice. */
#ifndef HP_READ_PERF_TREE_H
#define HP_READ_PERF_TREE_H

#include "read/perf/style.h"

/* Gives each row's Self a place among the nodes, if the table has trees at all. What a tree does
 * not show hangs from a gap. */
void hp_perf_add_trees(const struct hp_perf_table *t, struct hp_perf_placed *placed,
                       struct hp_profile *p, const struct hp_limits *limits,
                       struct hp_perf_dropped *dropped);

#endif
