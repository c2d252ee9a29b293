/* Applies the rules to a finished profile. */
#ifndef HP_RULES_CLASSIFY_H
#define HP_RULES_CLASSIFY_H

#include "rules/match.h"

/* The functions of a category, or of one of its parts. They may repeat. */
struct hp_members {
    const char *category, *part;
    hp_ids functions;
};

typedef HP_VEC(struct hp_members) hp_classification;

/* The caller frees `.at`. */
hp_ids hp_apply_rule(const struct hp_profile *p, const struct hp_matcher *matcher,
                     const struct hp_rule *rule);

/* Only classes that have functions, each category before its parts. `rules` may be NULL. */
hp_classification hp_classify(const struct hp_profile *p, const struct hp_matcher *matcher,
                              const struct hp_rules *rules);
void hp_classification_free(hp_classification *classified);

/* Whether a rule may name this in `when`. */
bool hp_is_rule_test(const char *name);

/* Whether a rule has this "category" or "category/part", or each of several that | joins. */
bool hp_is_category(const struct hp_rules *rules, const char *name);

/* Whether the category may run in native code that this profile cannot see into. */
bool hp_is_hidden(const struct hp_profile *p, const char *category);

/* Appends the functions that a user means: a class if one has that name, or else a pattern; or
 * several of either, joined by |. */
void hp_select(const struct hp_profile *p, const struct hp_rules *rules, const char *what,
               hp_ids *found);

#endif
