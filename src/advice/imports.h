/* Which imports are worth deferring. */
#ifndef HP_ADVICE_IMPORTS_H
#define HP_ADVICE_IMPORTS_H

#include "advice/rule.h"

typedef HP_VEC(char *) hp_packages;

/* The few heaviest packages that the user's code imports and, as far as the profile shows, never
 * calls. The caller frees each name. */
hp_packages hp_packages_to_defer(const struct hp_subject *subject);

#endif
