/* The requests of two runs, side by side. Runs serve different numbers of them, so every figure is
 * for one request. */
#ifndef HP_COMPARE_REQUESTS_H
#define HP_COMPARE_REQUESTS_H

#include "analyze/diagnosis.h"

/* Arrays of two have the earlier run first. Figures are NAN for a run that lacks the request. */
struct hp_request_change {
    const struct hp_request *request; /* the later one, if there is one */
    struct hp_averaged_sites sites[2];
    double count[2];
    hp_weight time[2];
    double tallies[HP_TALLY_COUNT][2];
};

/* Those whose counts changed come first, since counts are exact; then by the change in time. */
typedef HP_VEC(struct hp_request_change) hp_request_changes;

/* The caller frees `.at`. */
hp_request_changes hp_compare_requests(const struct hp_diagnosis *before,
                                       const struct hp_diagnosis *after);

/* Which of hp_tallies changed by the largest factor; HP_TALLY_COUNT if none changed much. */
int hp_changed_tally(const struct hp_request_change *change);

#endif
