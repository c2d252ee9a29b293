/* How far the reading of stores has come, for a progress bar on another thread. */
#ifndef HP_STORE_PROGRESS_H
#define HP_STORE_PROGRESS_H

#include <stdatomic.h>
#include <stdint.h>

/* Keys so far, and how many a server says that it has; 0 while that is not known. */
extern atomic_uint_least64_t hp_keys_scanned, hp_keys_expected;

#endif
