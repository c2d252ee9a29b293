/* The tests that advice can name in `when`; rules/data/README.md lists them. */
#ifndef HP_ADVICE_CONDITIONS_H
#define HP_ADVICE_CONDITIONS_H

#include "advice/rule.h"

/* Whether `when` may have this line. */
bool hp_is_advice_test(struct hp_str line);

/* Whether all of the rule's tests hold. Some narrow `found->saves`. */
bool hp_conditions_hold(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                        struct hp_evidence_found *found);

/* The call of the category in the code of its main caller, or NULL without source. */
const struct hp_function_cost *hp_main_call(const struct hp_subject *subject);

#endif
