/* The sentences that open a report, the same in every format. The caller frees them. */
#ifndef HP_REPORT_VERDICT_H
#define HP_REPORT_VERDICT_H

#include "compare/diff.h"

char *hp_verdict_sentence(const struct hp_analysis *analysis, const struct hp_diagnosis *d);
char *hp_diff_sentence(const struct hp_diff *diff);

#endif
