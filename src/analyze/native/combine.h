/* Joins a Python profile and a native one of the same program. */
#ifndef HP_ANALYZE_NATIVE_COMBINE_H
#define HP_ANALYZE_NATIVE_COMBINE_H

#include "analyze/diagnosis.h"

/* A native function's own time, as a fraction of what it is listed under. */
struct hp_native_share {
    hp_function_id function; /* in the native profile */
    double fraction;
};

typedef HP_VEC(struct hp_native_share) hp_native_shares;

struct hp_combined_builtin {
    hp_function_id function; /* in the Python profile */
    hp_native_shares native;
};

/* A category as a Python profile and a native one both saw it. */
struct hp_combined {
    const struct hp_diagnosis *python, *native;
    const struct hp_category *in_python, *in_native;
    hp_native_shares shares;
    HP_VEC(struct hp_combined_builtin) builtins;
};

typedef HP_VEC(struct hp_combined) hp_combination;

/* Fills `combined`. Returns the Python profile with the native one grafted in, finished and owned
 * by the caller, or NULL when there is no such pair or nothing to graft. */
struct hp_profile *hp_combine(const hp_diagnoses *diagnoses, hp_combination *combined,
                              hp_warnings *warnings);

void hp_combined_free(struct hp_combined *row);

#endif
