/* Everything that was read in one run: a profile per measure, the inputs and the warnings. */
#ifndef HP_MODEL_LOADED_H
#define HP_MODEL_LOADED_H

#include "base/warning.h"
#include "model/profile.h"

struct hp_input {
    char *path;
    const char *format;
    const char *loader; /* "python" or "native" */
};

/* Zeroed is empty. */
struct hp_loaded {
    HP_VEC(struct hp_profile *) profiles;
    HP_VEC(struct hp_input) inputs;
    hp_warnings warnings;
    const char *title; /* borrowed: what to call the inputs, where their names would not do */
};

/* Releases the contents and leaves it empty. */
void hp_loaded_clear(struct hp_loaded *loaded);

/* The profile for this measure, added if there is none. */
struct hp_profile *hp_loaded_profile(struct hp_loaded *loaded, struct hp_measure measure);

/* Moves everything out of `from`, merging profiles of one measure. */
void hp_loaded_merge(struct hp_loaded *into, struct hp_loaded *from);

#endif
