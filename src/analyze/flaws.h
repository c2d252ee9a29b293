/* How a recording misleads, and how to make a better one. */
#ifndef HP_ANALYZE_FLAWS_H
#define HP_ANALYZE_FLAWS_H

#include "analyze/analysis.h"
#include "analyze/callers/ownership.h"

/* From 3.12, cProfile feeds every thread into one stack, which leaves impossible edges. */
bool hp_threads_are_mixed(const struct hp_profile *p);

/* `paired`: another input has Python frames. */
void hp_warn_about_flaws(const struct hp_diagnosis *d, const struct hp_context *context,
                         bool paired, hp_warnings *warnings);

#endif
