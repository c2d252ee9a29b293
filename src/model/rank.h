/* Functions in order of cost. */
#ifndef HP_MODEL_RANK_H
#define HP_MODEL_RANK_H

#include "model/profile.h"

enum hp_sort { HP_BY_SELF, HP_BY_TOTAL, HP_BY_CALLS };

/* The real functions of a finished profile, costliest first. The caller frees `.at`. */
hp_ids hp_sorted_functions(const struct hp_profile *p, enum hp_sort sort);

#endif
