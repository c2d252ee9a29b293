/* A function's work: its own time, and its time in the libraries that it calls. That is the time
 * which an edit of this function alone can remove. Work adds up to no more than the total. */
#ifndef HP_ANALYZE_WORK_H
#define HP_ANALYZE_WORK_H

#include "analyze/callers/ownership.h"

/* Whose functions count as editable. All others are libraries. */
enum hp_scope {
    HP_SCOPE_YOURS,    /* or what stands in for the user's code; without Python, every function */
    HP_SCOPE_PACKAGES, /* installed packages too */
};

/* Each array is by function. */
struct hp_work {
    const struct hp_profile *profile;
    bool *editable;

    /* The function in whose source a comprehension stands; any other function itself. */
    hp_function_id *holder;
    hp_function_id *next_held; /* links a function to its comprehensions; HP_NONE ends the list */

    /* Includes the work of the function's comprehensions. Edges give only an estimate. */
    hp_weight *of;
};

struct hp_work hp_work_new(const struct hp_profile *p, const struct hp_context *context,
                           enum hp_scope scope);
void hp_work_free(struct hp_work *work);

/* An editable function, and no comprehension. */
static inline bool hp_does_work(const struct hp_work *work, hp_function_id f) {
    return work->editable[f] && work->holder[f] == f;
}

/* The calls that `f` and its comprehensions make of other functions, one edge for each callee,
 * costliest first. The caller frees `.at`. */
typedef HP_VEC(struct hp_edge) hp_calls;
hp_calls hp_calls_of(const struct hp_work *work, hp_function_id f);

/* See struct hp_evidence_table. */
void hp_share_out_stacks(struct hp_work *work);
void hp_share_out_edges(struct hp_work *work);
void hp_share_out_rows(struct hp_work *work);

#endif
