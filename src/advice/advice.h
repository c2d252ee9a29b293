/* What to change, chosen by the evidence. */
#ifndef HP_ADVICE_ADVICE_H
#define HP_ADVICE_ADVICE_H

#include "analyze/analysis.h"

/* Fills the advice of every category and topic of every diagnosis, once all else is in place. */
void hp_advise(struct hp_analysis *analysis, const struct hp_rules *rules);

#endif
