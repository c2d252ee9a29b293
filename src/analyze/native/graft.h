/* Hangs native stacks beneath the Python functions that they are the inside of. */
#ifndef HP_ANALYZE_NATIVE_GRAFT_H
#define HP_ANALYZE_NATIVE_GRAFT_H

#include "analyze/diagnosis.h"

/* The native functions that implement a builtin, or that a Python function hides from cProfile.
 * The caller frees `.at`. */
hp_ids hp_symbols_of(const struct hp_profile *python, hp_function_id f,
                     const struct hp_matcher *native);

/* A finished copy of the Python profile, in which each such function's own time is divided as the
 * native stacks divide it. Totals stay as they were. NULL when there is nothing to graft. */
struct hp_profile *hp_graft(const struct hp_diagnosis *python, const struct hp_diagnosis *native);

#endif
