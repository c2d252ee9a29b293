/* Other tools' formats. A new one costs a file and a row in export.c. */
#ifndef HP_EXPORT_EXPORT_H
#define HP_EXPORT_EXPORT_H

#include "export/stacks.h"

#include <stdio.h>

struct hp_exporting {
    FILE *out; /* write errors are found when it is closed */
    const struct hp_diagnosis *diagnosis;
    struct hp_stacks stacks; /* only for a format that needs them */
    const char *title;
    long limit; /* what a picture shows: 0 for all, negative for its default */

    /* For a format of integers: what weights are multiplied by, and the unit that gives. */
    double scale;
    char *unit;
};

struct hp_exporter {
    const char *name;
    void (*write)(const struct hp_exporting *e);
    bool needs_stacks, needs_integers, binary;
};

/* NULL past the last, and for an unknown name. */
const struct hp_exporter *hp_exporter_at(size_t index);
const struct hp_exporter *hp_exporter_named(const char *name);

/* Fill `out`, `diagnosis`, `title` and `limit`. Warns about what the format cannot say, and fails,
 * before writing, when the profile has nothing that the format can hold. */
bool hp_export(const struct hp_exporter *format, struct hp_exporting e, hp_warnings *warnings,
               struct hp_error *err);

/* Rounds a run of weights so that the errors do not add up. Zeroed is the start of a run. */
struct hp_rounder {
    double owed;
};

static inline double hp_round_next(struct hp_rounder *r, double weight) {
    double whole = fmax(rint(r->owed + weight), 0);
    r->owed += weight - whole;
    return whole;
}

#endif
