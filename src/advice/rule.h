/* What a piece of advice is sought for. */
#ifndef HP_ADVICE_RULE_H
#define HP_ADVICE_RULE_H

#include "analyze/analysis.h"

struct hp_subject {
    const struct hp_diagnosis *diagnosis;
    const struct hp_category *category;
    bool seen_natively; /* a native profile of the same report has the category too */
};

#endif
