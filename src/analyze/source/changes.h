/* Whether the result of a call is changed, by following it through the user's files. */
#ifndef HP_ANALYZE_SOURCE_CHANGES_H
#define HP_ANALYZE_SOURCE_CHANGES_H

#include "analyze/diagnosis.h"

/* Adds to the facts of a site that has a `followed_call`; accepts any other, and NULL. */
void hp_follow_changes(const struct hp_diagnosis *d, const hp_names *source_roots,
                       struct hp_site *site);

#endif
