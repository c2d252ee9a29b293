#include "export/stacks.h"

#include "export/unfold.h"
#include "model/marks.h"

struct hp_stacks hp_stacks_of(const struct hp_diagnosis *d) {
    struct hp_stacks stacks = {.diagnosis = d, .profile = d->profile};
    if (!hp_evidence(d->profile)->has_stacks)
        stacks.profile = stacks.unfolded = hp_unfold(d->profile);
    if (stacks.unfolded)
        stacks.originals = hp_originals(stacks.unfolded, d->profile);
    return stacks;
}

void hp_stacks_free(struct hp_stacks *stacks) {
    hp_profile_free(stacks->unfolded);
    free(stacks->originals);
}

const char *hp_stacks_caveat(const struct hp_stacks *stacks) {
    HP_EACH (function, stacks->profile->functions)
        if (function->scaled)
            return HP_MARK_ESTIMATED_NOTE " from callers and callees, and the native frames, "
                                          "sampled separately, are scaled to fit.";
    if (hp_stacks_estimated(stacks))
        return HP_MARK_ESTIMATED_NOTE " from callers and callees; each function's own time is "
                                      "as recorded.";
    if (!stacks->unfolded)
        return NULL;
    return stacks->diagnosis->profile->nodes.len > 1
               ? "The input is a table whose call trees hold only some of the samples."
               : "The input is a table without callers, so each function has only its own time.";
}

void hp_stack_path(const struct hp_profile *p, hp_node_id node, hp_ids *path) {
    size_t depth = 0;
    for (hp_node_id n = node; n != HP_ROOT; n = p->nodes.at[n].parent)
        depth++;
    HP_RESERVE(*path, depth);
    path->len = depth;
    for (; node != HP_ROOT; node = p->nodes.at[node].parent)
        path->at[--depth] = p->nodes.at[node].frame;
}
