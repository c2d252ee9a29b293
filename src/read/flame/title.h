/* The title of a box in a flame graph, and the units that such files name.
 *
 *   deepcopy (copy.py:136) (1,234 samples, 5.67%)
 *   main (415 samples, 80.90%; +27.49%)                 differential
 *   write (-36 sample weight, 37 samples, 12.09%)       differential, before 2014 */
#ifndef HP_READ_FLAME_TITLE_H
#define HP_READ_FLAME_TITLE_H

#include "model/profile.h"

struct hp_flame_title {
    struct hp_str name, unit;
    double count, percentage;
};

/* The whole of `text` must be the title. */
bool hp_parse_flame_title(struct hp_str text, struct hp_flame_title *title);

/* True for the box that stands for the whole profile. */
bool hp_is_flame_root(const struct hp_flame_title *title);

struct hp_unit {
    const char *name; /* as in hp_measure */
    double scale;     /* from the file's numbers to weights */
};

/* A word that is not known gives "count". */
struct hp_unit hp_unit_named(struct hp_str word);

static inline hp_weight hp_weight_in(struct hp_unit unit, double number) {
    return strcmp(unit.name, "seconds") == 0 ? rint(number * unit.scale) : number * unit.scale;
}

#endif
