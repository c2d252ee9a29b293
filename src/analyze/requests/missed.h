/* How much a recording's counts may lack, and why. */
#ifndef HP_ANALYZE_REQUESTS_MISSED_H
#define HP_ANALYZE_REQUESTS_MISSED_H

#include "analyze/diagnosis.h"
#include "model/loaded.h"

/* Gives a diagnosis and its requests their doubts, and warns of those that have no warning yet. */
void hp_find_doubts(struct hp_diagnosis *d, const struct hp_loaded *loaded, hp_warnings *warnings);

/* How much more there may have been than was counted: over all runs of a request, or in the whole
 * run if that is NULL. INFINITY if there is no bound. Adds the reasons to `why`, unless that is
 * NULL; they last as long as the diagnosis. */
double hp_may_lack(const struct hp_diagnosis *d, const struct hp_request *request,
                   struct hp_tally tally, hp_names *why);

/* Whether there may have been more requests than were counted. */
bool hp_may_lack_requests(const struct hp_diagnosis *d);

#endif
