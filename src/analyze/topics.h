/* What the rules add to a category once its functions are known: its count, and for a topic,
 * whether it is worth a word at all. */
#ifndef HP_ANALYZE_TOPICS_H
#define HP_ANALYZE_TOPICS_H

#include "analyze/diagnosis.h"

/* The functions that count one each for the category, such as one query, by its trait `counts`.
 * Empty if it has no such trait or the profile counts none of them. The caller frees `.at`. */
hp_ids hp_counted_functions(const struct hp_matcher *matcher, const struct hp_category *category);

/* Replaces the `outer_calls` and `calls` that hp_examine guessed, where the category has `counts`:
 * by the calls of those functions, or by NAN. */
void hp_count_by_rules(const struct hp_matcher *matcher, struct hp_category *category);

/* The sum of the functions' totals. Their cost is no more, and this is far quicker to find. */
hp_weight hp_most_cost(const struct hp_profile *p, const hp_ids *functions);

/* Whether a topic of these functions is too small for a finding, and so not worth measuring. */
bool hp_is_slight(const struct hp_profile *p, const hp_ids *functions);

/* Drops the topics that are set-up done once, and those whose functions are the user's own. */
void hp_weed_topics(struct hp_diagnosis *d);

/* Whether that function is in an installed package which --app makes the user's. */
bool hp_is_own_package(const struct hp_diagnosis *d, hp_function_id f);

/* Whether at least half of the category runs while modules are imported. */
bool hp_runs_on_import(const struct hp_diagnosis *d, const struct hp_category *category);

#endif
