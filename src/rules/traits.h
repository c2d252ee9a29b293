/* What the rules say about a category as a whole, so that no other code needs its name. */
#ifndef HP_RULES_TRAITS_H
#define HP_RULES_TRAITS_H

#include <stdbool.h>

struct hp_traits {
    const char *activity; /* "deep-copying", to follow "spends its time"; NULL for a user's own */
    const char *call, *calls, *inner_calls; /* "copy", "copies", "objects"; NULL if not counted */

    /* Set for a topic: a known cost that is no category. It is not listed among them, and gives
     * findings of this kind. */
    const char *finding;

    bool idle;           /* the program does nothing meanwhile, so it is never the verdict */
    bool runs_modules;   /* what runs beneath it is modules' bodies */
    bool seen_by_tracer; /* both cProfile and perf always show it */
};

/* Never NULL: an unknown name has the usual traits. */
const struct hp_traits *hp_traits_of(const char *category);

/* "deep-copying", or the name itself where the rules give no words. */
static inline const char *hp_activity(const char *category) {
    const char *activity = hp_traits_of(category)->activity;
    return activity ? activity : category;
}

#endif
