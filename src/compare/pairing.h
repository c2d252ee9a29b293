/* Finds each function of one run in another, across moved lines, installs and Python versions. */
#ifndef HP_COMPARE_PAIRING_H
#define HP_COMPARE_PAIRING_H

#include "model/profile.h"

/* Sets partners[side][f] to f's id on the other side, or HP_NONE. The caller frees both arrays. */
void hp_pair_functions(const struct hp_profile *const sides[2], hp_function_id *partners[2]);

#endif
