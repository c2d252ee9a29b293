/* Works out how a table's trees were printed, which perf does not say. */
#ifndef HP_READ_PERF_STYLE_H
#define HP_READ_PERF_STYLE_H

#include "read/perf/table.h"

/* What a table's row became in the profile. */
struct hp_perf_placed {
    hp_frame_id frame; /* HP_NONE for a row of another event */
    hp_string_id command;
    hp_weight self;
    bool has_tree; /* one that can be followed; hp_perf_add_trees sets it */
};

/* A table's trees, beside the profile that has its rows. */
struct hp_perf_forest {
    const struct hp_perf_table *table;
    const struct hp_perf_placed *placed;
    struct hp_profile *profile;
    hp_frame_id *frames; /* by name in a chain: its frame, without an object */
    hp_ids path;         /* see hp_perf_follow */
};

struct hp_perf_style {
    bool caller_first;
    bool relative;     /* fractal mode: a percentage is of the branch above */
    double all_counts; /* what 100% is, in trees of samples or periods */
};

/* Sets `path` to the names from the root to the end of the branch, in printed order. */
void hp_perf_follow(struct hp_perf_forest *f, uint32_t branch);

/* Whether the name in a chain stands for the function of the row. */
bool hp_perf_names_row(const struct hp_perf_forest *f, uint32_t name, size_t row);

/* Reading `path` from the end where the leaf would be: how many names it takes to pass the row's
 * function and whatever is inlined into it. 0 when the path does not end in that function. */
size_t hp_perf_leaf_length(const struct hp_perf_forest *f, size_t row, bool caller_first);

/* The row's Self, and its Children or else Self, as fractions of the whole. */
double hp_perf_own_share(const struct hp_perf_forest *f, size_t row);
double hp_perf_tree_share(const struct hp_perf_forest *f, size_t row);

/* Under --sort sym, perf takes the first frame of a lone root for the row's and leaves it out. */
static inline bool hp_perf_may_lack_first_frame(const struct hp_perf_table *t) {
    return !t->whole_stacks && t->columns.at[hp_perf_first_text(&t->columns)] == HP_PERF_SYMBOL;
}

/* Branches are in preorder. */
static inline bool hp_perf_is_tip(const struct hp_perf_table *t, uint32_t branch) {
    return branch + 1 == t->branches.len || t->branches.at[branch + 1].parent != branch;
}

struct hp_perf_style hp_perf_find_style(struct hp_perf_forest *f);

#endif
