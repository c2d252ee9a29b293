/* Decides which values a program could share without changing what it does. */
#ifndef HP_PICKLE_SHARING_H
#define HP_PICKLE_SHARING_H

#include "pickle/anatomy.h"

struct hp_node_sharing {
    enum hp_sharing sharing;
    bool
        is_internal; /* a library's private state, such as Django's `_state`: not yours to change */
};

/* One for each node. The caller frees them. */
struct hp_node_sharing *hp_judge_sharing(const struct hp_anatomy *a);

#endif
