/* Whether a topic is worth a word at all. */
#ifndef HP_ANALYZE_TOPICS_H
#define HP_ANALYZE_TOPICS_H

#include "analyze/counts.h"
#include "analyze/diagnosis.h"

/* Drops the topics that are set-up done once, and those whose functions are the user's own. */
void hp_weed_topics(struct hp_diagnosis *d);

/* Whether that function is in an installed package which --app makes the user's. */
bool hp_is_own_package(const struct hp_diagnosis *d, hp_function_id f);

/* Whether at least half of the category runs while modules are imported. */
bool hp_runs_on_import(const struct hp_diagnosis *d, const struct hp_category *category);

#endif
