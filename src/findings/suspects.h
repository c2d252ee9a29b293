/* Ranks functions by how likely it is that changing them removes much of the cost.
 *
 * Suspicion starts where the work is done. Each function keeps a part and passes the rest to its
 * callers, since a cost can also be removed by not asking for it. docs/findings.md has the reasons.
 */
#ifndef HP_FINDINGS_SUSPECTS_H
#define HP_FINDINGS_SUSPECTS_H

#include "analyze/work.h"

struct hp_suspect {
    hp_function_id function;
    hp_weight work;  /* without waiting */
    bool only_calls; /* it is suspect mostly for what its editable callees do */
    double score;
};

typedef HP_VEC(struct hp_suspect) hp_suspects;

/* Best first, without those that could not matter. The caller frees `.at`. */
hp_suspects hp_rank_suspects(const struct hp_diagnosis *d, const struct hp_work *work);

#endif
