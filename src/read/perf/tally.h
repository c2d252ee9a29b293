/* One thread's count of the distinct samples in the pieces of `perf script` text that it is given.
 *
 * A tally knows nothing of profiles until it is poured into them, which empties it. Threads thus
 * share one call tree, and what each holds besides stays small however long the input is. */
#ifndef HP_READ_PERF_TALLY_H
#define HP_READ_PERF_TALLY_H

#include "base/limits.h"
#include "model/loaded.h"

/* What the start of the file shows about all of it. */
struct hp_perf_layout {
    bool loose;       /* see hp_perf_read_line */
    bool has_objects; /* so a last line without one was cut short */
};

/* Lines are counted from 1 within the piece. */
struct hp_perf_piece {
    struct hp_str text; /* whole samples */
    uint64_t offset;    /* in the input */
    uint64_t lines, skipped_lines, first_skipped_line;
};

struct hp_perf_profiles {
    struct hp_loaded loaded;
    HP_VEC(uint64_t) first_offsets; /* by profile: where its first sample is */
};

struct hp_perf_tally;

struct hp_perf_tally *hp_perf_tally_new(struct hp_perf_layout layout,
                                        const struct hp_limits *limits);
void hp_perf_tally_free(struct hp_perf_tally *t);

/* Fills the piece's counts. On failure, `lines` is the line at fault. */
bool hp_perf_tally_add(struct hp_perf_tally *t, struct hp_perf_piece *piece, struct hp_error *err);

bool hp_perf_tally_is_full(const struct hp_perf_tally *t);

/* A sample with no frames goes into a profile of stacks, without making that HP_UNWOUND. */
void hp_perf_tally_pour(struct hp_perf_tally *t, struct hp_perf_profiles *into);

#endif
