/* Which functions to change, best first. */
#ifndef HP_FINDINGS_FINDINGS_H
#define HP_FINDINGS_FINDINGS_H

#include "analyze/analysis.h"

/* Fills the findings of every diagnosis, once the categories have their advice. */
void hp_find(struct hp_analysis *analysis, const struct hp_analysis_options *options);

#endif
