/* Questions that advice asks of a profile. */
#ifndef HP_ADVICE_EVIDENCE_H
#define HP_ADVICE_EVIDENCE_H

#include "advice/rule.h"

/* The functions' cost beneath the category. A table cannot show what is beneath what, so there it
 * is their whole cost, up to the category's. */
struct hp_cost hp_cost_beneath(const struct hp_subject *subject, const hp_ids *functions);

/* The cost of the functions that fit, wherever they run. */
hp_weight hp_weight_matching(const struct hp_subject *subject, const struct hp_pattern *pattern);

/* Each of these is the `weigh` of a rule. */
bool hp_collector_runs_beneath(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_collector_may_hide(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_pickles_numbers(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_pickles_many_objects(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_pickles_for_workers(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_imports_at_start(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_may_repeat(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_caller_can_be_edited(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_compiles_each_once(const struct hp_subject *subject, struct hp_cost *saves);
bool hp_compiles_again(const struct hp_subject *subject, struct hp_cost *saves);

#endif
