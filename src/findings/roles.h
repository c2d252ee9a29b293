/* What a function's place in the call graph says about whether a fix lands in it or in its callers.
 * The figures were set on real fixes: see docs/reference/figures.md. */
#ifndef HP_FINDINGS_ROLES_H
#define HP_FINDINGS_ROLES_H

#include "analyze/work.h"

/* How much a function keeps of the work that is done in it, and of the suspicion that its callees
 * pass on. The rest goes to its callers, except from the top of the program. */
struct hp_keeping {
    double work, suspicion;
    bool like_library; /* what it does not keep counts as its callers' work */
};

/* Never NULL. */
const struct hp_keeping *hp_keeping_of(const struct hp_work *work, hp_function_id f);

/* A module's body, or a function that the script's body, or nothing known, calls once. */
bool hp_is_top_of_program(const struct hp_work *work, hp_function_id f);

#endif
