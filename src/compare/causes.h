/* Which functions behave differently in two runs.
 *
 * A function that is called half as often costs half as much without having changed. So each is
 * judged per call: by the work in a call, and by how often a call calls other editable functions.
 */
#ifndef HP_COMPARE_CAUSES_H
#define HP_COMPARE_CAUSES_H

#include "analyze/diagnosis.h"

enum { HP_BEFORE, HP_AFTER };

struct hp_cause {
    hp_function_id function[2]; /* in each side's profile; HP_NONE where it is absent */
    hp_weight delta;            /* an estimate of what its change did to the total */
    char *why;                  /* "it no longer calls deepcopy" */
    bool in_library;            /* it lies beneath the first cause, in a library */
};

typedef HP_VEC(struct hp_cause) hp_causes;

/* Largest first, and none for changes that are only noise. `partners` is from hp_pair_functions,
 * and `scale` multiplies the earlier run. */
hp_causes hp_find_causes(const struct hp_diagnosis *const side[2],
                         hp_function_id *const partners[2], double scale);
void hp_causes_free(hp_causes *causes);

#endif
