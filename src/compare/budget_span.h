/* A measurement with its bounds, and its growth over earlier runs. */
#ifndef HP_COMPARE_BUDGET_SPAN_H
#define HP_COMPARE_BUDGET_SPAN_H

#include "base/memory.h"

/* In the budget's terms: a fraction, an amount in the unit, or calls. */
struct hp_span {
    double value, low, high;
};

typedef HP_VEC(struct hp_span) hp_spans;

enum hp_result { HP_HOLDS, HP_UNDECIDED, HP_EXCEEDED };

/* As a difference, or as a fraction of what was before. There must be at least one earlier run.
 * The value is the growth over their mean. It is sure only as far as it passes every one of them,
 * and not at all while it is no more than they differ among themselves. */
struct hp_span hp_growth(struct hp_span after, const hp_spans *before, bool relative);

enum hp_result hp_judge(struct hp_span measured, double limit);

#endif
