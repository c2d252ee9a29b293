/* The boxes of a flame graph, for the SVG export and the page. */
#ifndef HP_EXPORT_FLAME_H
#define HP_EXPORT_FLAME_H

#include "export/stacks.h"

/* A function's executing lines share a box. */
struct hp_box {
    uint32_t parent, depth;
    hp_frame_id frame; /* in the stacks' profile; HP_NONE for the root and for "other" */
    uint32_t others;   /* for "other": how many boxes it stands for; otherwise 0 */
    hp_weight start, total, self;
    const char *category; /* its function's, else the one it runs beneath, else NULL */
    bool member;          /* the category is its function's own */
    bool folded;          /* recursive calls were merged into it */
};

/* The root is first, a parent comes before its children, and siblings go from left to right. */
typedef HP_VEC(struct hp_box) hp_boxes;

/* Keeps the `most` widest boxes, or all for 0; the rest go to an "other" box under each parent.
 * Folding merges a recursive call into the earlier one, unless that would take time away from a
 * category or from a function that is not recursive. The caller frees `.at`. */
hp_boxes hp_flame_of(const struct hp_stacks *stacks, bool fold, size_t most);

/* 0xRRGGBB; a grey for NULL. `strength` mixes it with white, from 0 to 1. */
uint32_t hp_category_color(const struct hp_diagnosis *d, const char *category, double strength);

#endif
