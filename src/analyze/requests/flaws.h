/* What a recording got wrong for the way it was made, and how to make a better one. */
#ifndef HP_ANALYZE_REQUESTS_FLAWS_H
#define HP_ANALYZE_REQUESTS_FLAWS_H

#include "base/warning.h"
#include "model/profile.h"

void hp_warn_about_coroutines(const struct hp_profile *p, hp_warnings *warnings);

#endif
