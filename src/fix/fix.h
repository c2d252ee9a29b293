/* Finds patches for a program, and checks and times them on its own run. The work is done by the
 * scripts beside this file, in the user's Python; scripts/fix.py is where they start. */
#ifndef HP_FIX_FIX_H
#define HP_FIX_FIX_H

#include "base/buffer.h"
#include "base/warning.h"

struct hp_fix_options {
    const char *python;
    hp_names command; /* as for record */
    hp_names app;
    const char *test;     /* a shell command, or NULL */
    long timeout_seconds; /* for each run; 0 for the default */
    bool apply;
};

/* Medians of whole runs, and the least and the greatest speed-up of any round. */
struct hp_fix_timing {
    double before_seconds, after_seconds, low, high, rounds;
};

/* A patch, or one that was rejected. */
struct hp_candidate {
    char *id, *file, *why;
    double line, share;

    /* For patches only. */
    char *confirm;
    double equal_values;
    struct hp_fix_timing timing;
};

typedef HP_VEC(struct hp_candidate) hp_candidates;

/* Zeroed is empty. */
struct hp_fixes {
    hp_candidates patches, rejected;
    struct hp_fix_timing timing; /* of all patches together */
    hp_buffer diff;
    hp_warnings warnings;
    double runs;
    bool by_cpu, tested, applied;
    bool complete; /* there is a result to show, even if it could not be applied */
    int signal;    /* the one that stopped the work, or 0 */
};

/* Clear `fixes` afterwards even if it fails. */
bool hp_fix(const struct hp_fix_options *options, struct hp_fixes *fixes, struct hp_error *err);
void hp_fixes_clear(struct hp_fixes *fixes);

#endif
