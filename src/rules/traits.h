/* Looks up what the rules say about a category: struct hp_traits. */
#ifndef HP_RULES_TRAITS_H
#define HP_RULES_TRAITS_H

#include "rules/rules.h"

/* Never NULL: an unknown name has the usual traits. The user's `rules` win, and may be NULL. */
const struct hp_traits *hp_traits_in(const struct hp_rules *rules, const char *category);

/* By the built-in rules alone. A struct hp_category has its own, which may be the user's. */
static inline const struct hp_traits *hp_traits_of(const char *category) {
    return hp_traits_in(NULL, category);
}

/* "deep-copying", or the name itself where the rules give no words. */
static inline const char *hp_activity(const char *category) {
    const char *activity = hp_traits_of(category)->activity;
    return activity ? activity : category;
}

#endif
