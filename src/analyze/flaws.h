/* How a recording misleads, and how to make a better one. */
#ifndef HP_ANALYZE_FLAWS_H
#define HP_ANALYZE_FLAWS_H

#include "analyze/diagnosis.h"

/* `paired`: another input has Python frames. */
void hp_warn_about_flaws(const struct hp_diagnosis *d, bool paired, hp_warnings *warnings);

#endif
