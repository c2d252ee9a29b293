/* Finds coroutines that compute for long without letting their event loop run. For the sampling
 * thread alone.
 *
 * A loop enters a task's context for each of its turns, and Python counts those entries. So while
 * the count stays the same, one turn is going on: samples alone could not tell it from many. */
#ifndef HP_INSIDE_SAMPLER_STRETCHES_H
#define HP_INSIDE_SAMPLER_STRETCHES_H

#include "inside/sampler/stacks.h"

/* A thread, as one tick saw it. */
struct hp_moment {
    uint64_t turn;
    int64_t cpu_ns, weight_ns; /* the first may be -1 */
    uint32_t token;
    struct hp_coroutine coroutine;
    bool computes; /* for that coroutine, on a loop that has other work */
};

/* One for each thread, zeroed at first. */
struct hp_stretch {
    uint64_t turn;
    int64_t last_cpu_ns, used_ns, uncharged_ns;
    struct hp_coroutine leader; /* the one that has had most of it */
    int64_t lead_ns;
    bool counted;
};

/* Needs hp_lock. */
void hp_follow_stretch(struct hp_stretch *s, const struct hp_moment *now);

#endif
