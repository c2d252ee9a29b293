#include "analyze/prepare/depth.h"

enum { USUAL_LIMIT = 127 };

/* So much of the time is at one depth only if stacks are cut there. */
static const double TELLING_SHARE = 0.1;

void hp_note_depth_limit(struct hp_profile *p) {
    if (!(p->traits & HP_UNWOUND))
        return;
    uint32_t *depths = HP_NEW(uint32_t, p->nodes.len);
    hp_weight at_limit = 0;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        const struct hp_frame *frame = &p->frames.at[node->frame];
        depths[n] = depths[node->parent] + (hp_is_function(p, frame->function) && !frame->inlined);
        at_limit += depths[n] == USUAL_LIMIT ? node->self : 0;
    }
    if (hp_share(p, at_limit) >= TELLING_SHARE)
        p->traits |= HP_DEPTH_CAPPED;
    free(depths);
}
