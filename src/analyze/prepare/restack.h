/* Repairs native stacks before analysis. */
#ifndef HP_ANALYZE_PREPARE_RESTACK_H
#define HP_ANALYZE_PREPARE_RESTACK_H

#include "model/profile.h"

/* Replaces an unfinished profile by one in which each stack that the unwinder did not finish
 * starts with a gap and, if asked, stacks with Python frames have lost their plumbing. */
void hp_restack(struct hp_profile **p, bool fold_plumbing);

#endif
