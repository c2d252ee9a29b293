/* A function's work: its own time, and its time in the libraries that it calls. That is the time
 * which an edit of this function alone can remove. */
#ifndef HP_ANALYZE_WORK_H
#define HP_ANALYZE_WORK_H

#include "analyze/diagnosis.h"

/* Each array is by function. */
struct hp_work {
    const struct hp_profile *profile;
    bool *editable;

    /* The function in whose source a comprehension stands; any other function itself. */
    hp_function_id *holder;
    hp_function_id *next_held; /* links a function to its comprehensions; HP_NONE ends the list */

    /* Edges cannot tell which import loads which module. So a costly, editable module is taken to
     * be loaded by the function whose imports it fits most tightly. HP_NONE for all others. */
    hp_function_id *importer;
    hp_ids placed_modules;             /* those that have one */
    const struct hp_category *imports; /* NULL when nothing is imported */

    /* Includes the work of the function's comprehensions. Edges give only an estimate. */
    hp_weight *of;
};

/* The user's code is editable, or what stands in for it; without Python, every function is. So are
 * the installed packages whose names fit the glob `packages`, which may be NULL. */
struct hp_work hp_work_new(const struct hp_diagnosis *d, const char *packages);
void hp_work_free(struct hp_work *work);

/* An editable function, and no comprehension. */
static inline bool hp_does_work(const struct hp_work *work, hp_function_id f) {
    return work->editable[f] && work->holder[f] == f;
}

/* "yaml" for a function of an installed package; otherwise empty. */
struct hp_str hp_package_of(const struct hp_profile *p, hp_function_id f);

/* Of the function and its comprehensions. */
hp_weight hp_own_time(const struct hp_work *work, hp_function_id f);

/* The calls that `f` and its comprehensions make of other functions, one edge for each callee,
 * costliest first. The caller frees `.at`. */
typedef HP_VEC(struct hp_edge) hp_calls;
hp_calls hp_calls_of(const struct hp_work *work, hp_function_id f);

/* See struct hp_evidence_table. */
void hp_share_out_stacks(struct hp_work *work);
void hp_share_out_edges(struct hp_work *work);
void hp_share_out_rows(struct hp_work *work);

#endif
