/* Groups a store's keys by pattern: user:17:cart and user:ann:cart are both user:*:cart. */
#ifndef HP_STORE_PATTERNS_H
#define HP_STORE_PATTERNS_H

#include "store/store.h"

/* Fills `groups`, and each value's `group`. The values must be ranked. */
void hp_group_keys(struct hp_store *store);

#endif
