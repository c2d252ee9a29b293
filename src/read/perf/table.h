/* One event's section of a `perf report`, as it was printed. */
#ifndef HP_READ_PERF_TABLE_H
#define HP_READ_PERF_TABLE_H

#include "read/perf/columns.h"
#include "read/reader.h"

/* perf prints percentages with two decimals. As a fraction of the whole: */
#define HP_PERF_ROUNDING 0.00005

/* A run of frames in a row's tree. In flat and folded mode each is a root, and a whole stack. */
struct hp_perf_branch {
    uint32_t parent;       /* an earlier branch, or HP_NONE */
    uint32_t first, count; /* in `chains` */
    double value;          /* NAN for a lone root, which is printed without one */
    bool is_percent;
};

struct hp_perf_row {
    uint32_t command, object, symbol; /* in `names` */
    bool kernel;
    bool tree_is_bad; /* its text did not fit together */
    uint32_t first_branch, branch_count;
    uint64_t line;
};

/* A branch that later ones may hang from. */
struct hp_perf_level {
    uint32_t branch;
    size_t column;
    bool open; /* a sibling follows */
};

/* Start from hp_perf_table_clear on zeroed memory. */
struct hp_perf_table {
    struct hp_interner names; /* 0 is the empty name */
    struct hp_perf_columns columns;
    hp_ids events;        /* several for a group, whose trees are of the first */
    double event_count;   /* NAN when unknown */
    double samples;       /* NAN when unknown */
    bool samples_rounded; /* "95K" */

    HP_VEC(struct hp_perf_row) rows;
    HP_VEC(struct hp_perf_figures) figures; /* by row, then event */

    HP_VEC(struct hp_perf_branch) branches;
    hp_ids chains;                       /* frames' names, in printed order */
    bool whole_stacks;                   /* flat or folded mode */
    HP_VEC(struct hp_perf_level) levels; /* of the last row's tree, while it is being read */
};

/* Empties the table for the next section; it then has one event, without a name. */
void hp_perf_table_clear(struct hp_perf_table *t);
void hp_perf_table_free(struct hp_perf_table *t);

static inline struct hp_str hp_perf_name(const struct hp_perf_table *t, uint32_t id) {
    return t->names.strings.at[id];
}

/* Rows whose trees could not be used. */
struct hp_perf_dropped {
    uint64_t trees, first_line;
};

#endif
