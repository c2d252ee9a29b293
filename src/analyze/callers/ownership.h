/* Whose code each function is, which decides where the search for an origin ends. */
#ifndef HP_ANALYZE_CALLERS_OWNERSHIP_H
#define HP_ANALYZE_CALLERS_OWNERSHIP_H

#include "rules/plumbing.h"

enum hp_standing {
    HP_LIBRARY,
    HP_USERS,
    HP_USERS_WRAPPER, /* a decorator: an origin only of a category that it calls itself */
};

/* What the search for callers needs to know about a profile's functions. */
struct hp_context {
    enum hp_role *roles;
    enum hp_standing *standing;
    bool *yours; /* by function: in one of the user's own files, comprehensions included */
    bool packages_stand_in; /* nothing is the user's, so all outside the standard library counts */
    hp_weight lost;         /* see hp_lost_weight */
    hp_ids order;           /* with timed edges: see hp_all_in_call_order */
};

/* `app` is as for hp_is_yours. */
struct hp_context hp_context_new(const struct hp_profile *p, const hp_names *app);
void hp_context_free(struct hp_context *context);

bool hp_is_comprehension(const struct hp_profile *p, hp_function_id f);

#endif
