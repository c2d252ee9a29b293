/* What a reader of one input format is given, and what it must provide. */
#ifndef HP_READ_READER_H
#define HP_READ_READER_H

#include "io/source.h"
#include "model/loaded.h"
#include "store/store.h"

struct hp_reading {
    const char *path;
    struct hp_source *source;
    struct hp_loaded *loaded; /* receives profiles and warnings */
    const struct hp_limits *limits;
    const struct hp_store_options *store;
    hp_names commands;  /* what --comm will select; a reader may leave out other groups */
    unsigned jobs;      /* threads that this reader may use */
    bool prefer_python; /* use the interpreter where there is a choice */
    bool only_python;   /* and fail where it cannot do the work */

    /* Reported for the input. They start as the reader's name and "native". */
    const char *format, *loader;

    uint64_t skipped_lines, first_skipped_line;
};

enum hp_match { HP_NO, HP_MAYBE, HP_YES };

/* Probes see this much of the input, or all of a shorter one. */
enum { HP_PROBE_BYTES = 256 * 1024 };

struct hp_reader {
    const char *name;
    enum hp_match (*probe)(struct hp_str head);

    /* An error gives the position and the cause ("line 12: ..."); the caller adds the file, and
     * checks the source for failure. */
    bool (*read)(struct hp_reading *in, struct hp_error *err);

    /* A reader normally gets an empty set, which is dropped if it fails. One that adds nothing
     * unless it succeeds can skip that copy; it must then count the input and note each function
     * itself (model/identity.h). */
    bool adds_in_place;

    bool only_refuses; /* it names what cannot be read, so it is no format to choose */
};

/* Counts a line that should have held data, for the `skipped-lines` warning. */
static inline void hp_skip_line(struct hp_reading *in, uint64_t line_number) {
    if (!in->skipped_lines++ || line_number < in->first_skipped_line)
        in->first_skipped_line = line_number;
}

/* Drops the profiles in which nothing was measured, and fails if none is left. */
bool hp_keep_measured(struct hp_reading *in, struct hp_error *err);

/* True for a number from 0 to HP_MAX_WEIGHT. */
bool hp_check_weight(double weight, struct hp_error *err);

#endif
