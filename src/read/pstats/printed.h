/* One profile as pstats printed it: any of a table, its callers and its callees. */
#ifndef HP_READ_PSTATS_PRINTED_H
#define HP_READ_PSTATS_PRINTED_H

#include "read/reader.h"

/* Times are in nanoseconds. NAN is unknown. */
struct hp_figures {
    hp_weight self, total;
    double calls, primitive_calls;
};

struct hp_printed_function {
    struct hp_figures figures;
    bool has_row, has_callers, has_callees; /* its callers or callees were listed, if any */
};

struct hp_printed_edge {
    uint32_t caller, callee;
    struct hp_figures figures;
};

/* Zeroed is empty. */
struct hp_printed {
    struct hp_interner labels;
    HP_VEC(struct hp_printed_function) functions; /* by label */
    HP_VEC(struct hp_printed_edge) edges;
    struct hp_map edge_index;
    size_t row_count;

    bool has_summary;
    hp_weight total;
    double calls;
    bool table_reduced, listing_reduced;

    bool sampled; /* the counts are samples, and the lines are executing lines */
    bool untimed; /* and so are the weights */
    double samples;
    hp_weight rounding;
    bool negative; /* a time was below zero */
};

void hp_printed_clear(struct hp_printed *printed);

/* The index of the function with that label, added if it is new. */
uint32_t hp_printed_function(struct hp_printed *printed, struct hp_str label);

/* Adds the profile, if anything was printed, to those of the input. */
void hp_printed_add(struct hp_printed *printed, struct hp_reading *in);

/* Works out the figures of functions that have no row from their edges, and their own time if
 * that is known. Mutual recursion can leave a cumulative time open: it is then a lower bound, and
 * the widest gap is returned. */
hp_weight hp_printed_fill_rows(struct hp_printed *printed);

#endif
