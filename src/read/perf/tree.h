/* Turns the call trees of a `perf report` into stacks, counting no sample twice. */
#ifndef HP_READ_PERF_TREE_H
#define HP_READ_PERF_TREE_H

#include "read/perf/table.h"

/* What a table's row became in the profile. */
struct hp_perf_placed {
    hp_frame_id frame; /* HP_NONE for a row of another event */
    hp_string_id command;
    hp_weight self;
    bool has_tree; /* one that can be followed; hp_perf_add_trees sets it */
};

/* Gives each row's Self a place among the nodes, if the table has trees at all. What a tree does
 * not show hangs from a gap. */
void hp_perf_add_trees(const struct hp_perf_table *t, struct hp_perf_placed *placed,
                       struct hp_profile *p, const struct hp_limits *limits,
                       struct hp_perf_dropped *dropped);

/* Under --sort sym, perf takes the first frame of a lone root for the row's and leaves it out. */
static inline bool hp_perf_may_lack_first_frame(const struct hp_perf_table *t) {
    return !t->whole_stacks && t->columns.at[hp_perf_first_text(&t->columns)] == HP_PERF_SYMBOL;
}

#endif
