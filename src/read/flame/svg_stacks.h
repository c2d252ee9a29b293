/* Rebuilds stacks from where a flame graph's boxes stand. */
#ifndef HP_READ_FLAME_SVG_STACKS_H
#define HP_READ_FLAME_SVG_STACKS_H

#include "read/reader.h"

struct hp_box {
    double x, width, y;
    hp_weight weight;
    struct hp_str name;
    uint64_t line;
    bool is_all; /* it stands for the whole profile */

    /* Worked out. */
    double level;
    size_t order;
    uint32_t parent;
    bool floats; /* the boxes between it and its parent are missing */
    hp_weight self;
};

typedef HP_VEC(struct hp_box) hp_boxes;

/* `slack` is how far rounding may have moved an edge, in the unit of `x`. Reorders the boxes. */
bool hp_add_boxes(struct hp_reading *in, struct hp_profile *p, hp_boxes *boxes, double slack,
                  struct hp_error *err);

#endif
