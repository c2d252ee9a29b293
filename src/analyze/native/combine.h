/* Joins a Python profile and a native one of the same program. */
#ifndef HP_ANALYZE_NATIVE_COMBINE_H
#define HP_ANALYZE_NATIVE_COMBINE_H

#include "analyze/analysis.h"

/* Fills `combined`. Returns the Python profile with the native one grafted in, finished and owned
 * by the caller, or NULL when there is no such pair or nothing to graft. */
struct hp_profile *hp_combine(struct hp_analysis *analysis);

void hp_combined_free(struct hp_combined *row);

#endif
