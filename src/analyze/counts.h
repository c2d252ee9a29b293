/* What can be said of a category's functions without following their calls. */
#ifndef HP_ANALYZE_COUNTS_H
#define HP_ANALYZE_COUNTS_H

#include "analyze/category.h"
#include "rules/match.h"

/* Replaces the `outer_calls` and `calls` that hp_examine guessed, where the category has `counts`:
 * by the calls of the functions that it names, or by NAN. */
void hp_count_by_rules(const struct hp_matcher *matcher, struct hp_category *category);

/* The sum of the functions' totals. Their cost is no more, and this is far quicker to find. */
hp_weight hp_most_cost(const struct hp_profile *p, const hp_ids *functions);

/* Whether a topic of these functions is too small for a finding, and so not worth measuring. */
bool hp_is_slight(const struct hp_profile *p, const hp_ids *functions);

#endif
