/* What a piece of advice is sought for. */
#ifndef HP_ADVICE_RULE_H
#define HP_ADVICE_RULE_H

#include "analyze/analysis.h"

struct hp_subject {
    const struct hp_diagnosis *diagnosis;
    const struct hp_category *category;
    bool seen_natively; /* a native profile of the same report has the category too */
};

/* What a rule's patterns found. */
struct hp_evidence_found {
    hp_ids functions;     /* its signs or callers */
    struct hp_cost saves; /* the most that the change can save */

    /* Of what it `shows` or calls `often`; else of `functions`; else of the category. NAN where
     * they were not counted. */
    double calls;
};

/* The least part of a category that a sign must take to say what the rest is like. In the
 * recordings of pyfixtures, each sign is well above this when it applies and well below if not. */
#define HP_TELLING_PART 0.1

#endif
