/* Whether the user could make a change at all: a call inside a library is not theirs to edit. */
#ifndef HP_ADVICE_EDITABLE_H
#define HP_ADVICE_EDITABLE_H

#include "advice/rule.h"

/* Whether the user's code calls the library of these functions for at least half of `cost`, by way
 * of nothing but that library and the functions that fit `through`. True where the profile shows no
 * callers in Python. */
bool hp_call_is_editable(const struct hp_subject *subject, const hp_ids *functions,
                         const struct hp_patterns *through, hp_weight cost);

#endif
