/* A store as a profile in bytes, whose functions are its types. */
#ifndef HP_STORE_PROFILE_H
#define HP_STORE_PROFILE_H

#include "model/loaded.h"
#include "store/store.h"

/* Each value lies beneath the pattern of its key. The store must have kept its parts. */
void hp_add_store(const struct hp_store *store, struct hp_loaded *loaded);

#endif
