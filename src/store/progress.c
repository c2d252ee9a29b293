#include "store/progress.h"

atomic_uint_least64_t hp_keys_scanned, hp_keys_expected;
