/* Makes loaded profiles ready for analysis. */
#ifndef HP_ANALYZE_PREPARE_PREPARE_H
#define HP_ANALYZE_PREPARE_PREPARE_H

#include "model/loaded.h"
#include "rules/rules.h"

struct hp_filter {
    hp_names commands, requests;
    hp_names focus, ignore;       /* categories, or patterns for hp_function_fits */
    const struct hp_rules *rules; /* the user's, or NULL */
    const hp_names *source_roots; /* NULL if no source may be read */
    bool as_recorded;             /* no builtins are put back, unless a pattern may need them */
    bool keep_plumbing;
    bool one_of_two; /* the set is compared with another, so a focus may match nothing in it */
};

/* Unifies twins, marks broken stacks, folds interpreter plumbing, finishes, puts back hidden
 * builtins, and filters. */
bool hp_prepare(struct hp_loaded *loaded, const struct hp_filter *filter, struct hp_error *err);

#endif
