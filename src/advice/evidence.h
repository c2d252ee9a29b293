/* Questions that advice asks of a profile. */
#ifndef HP_ADVICE_EVIDENCE_H
#define HP_ADVICE_EVIDENCE_H

#include "advice/rule.h"

/* Whether the profile has all the evidence that the rule asks for, and the change can save enough
 * to matter. The caller frees `found->functions.at` either way. */
bool hp_advice_applies(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                       struct hp_evidence_found *found);

/* Advice that cannot save this share of the profile is left out. */
#define HP_LEAST_SAVING 0.03

static inline bool hp_is_worth_advice(const struct hp_profile *p, struct hp_cost cost) {
    return hp_share(p, cost.value) >= HP_LEAST_SAVING;
}

#endif
