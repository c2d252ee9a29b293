/* Which packages make importing slow, and which of them are worth deferring. */
#ifndef HP_ADVICE_IMPORTS_H
#define HP_ADVICE_IMPORTS_H

#include "analyze/diagnosis.h"

struct hp_package {
    char *name;
    hp_weight weight; /* of importing it, with all that it imports first */
    bool can_defer;   /* the user's modules import it at start-up, and the run never uses it */
};

typedef HP_VEC(struct hp_package) hp_packages;

/* The few heaviest packages beneath the user's own modules, or beneath the entry module of a
 * -X importtime log; heaviest first. For the verdict as well as for advice. Empty when nothing is
 * imported. */
hp_packages hp_heavy_packages(const struct hp_diagnosis *d);
void hp_packages_free(hp_packages *packages);

/* Whether a function of the user's, not the start of the program, makes most of the imports. */
bool hp_imports_are_deferred(const struct hp_diagnosis *d, const struct hp_category *imports);

#endif
