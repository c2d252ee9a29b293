/* A category's cost in one profile: how much, made of what, and caused by whom. */
#ifndef HP_ANALYZE_CATEGORY_H
#define HP_ANALYZE_CATEGORY_H

#include "analyze/callers/callers.h"
#include "rules/traits.h"

struct hp_named_cost {
    const char *name;
    struct hp_cost cost;
};

typedef HP_VEC(struct hp_named_cost) hp_named_costs;

struct hp_advice {
    const char *id;
    hp_ids functions;     /* those that the change makes cheaper; none for the whole category */
    char *text;           /* what to change, in a sentence or two */
    const char *unsafe;   /* when not to; may be NULL for a user's rule */
    const char *measured; /* the speed-up that `make bench` measures, or NULL */
    struct hp_cost saves; /* the most that the change can save */
};

typedef HP_VEC(struct hp_advice) hp_advice_list;

/* Keeps the list in order of savings; equals stay in the order they came. */
void hp_add_advice(hp_advice_list *list, struct hp_advice advice);

/* Every list is sorted by cost, largest first, except `path`. */
struct hp_category {
    const char *name;
    const struct hp_traits *traits;
    struct hp_function_set set; /* holds the category's cost */
    hp_named_costs parts;
    hp_named_costs nested;   /* other categories, while they run beneath this one */
    hp_named_costs commands; /* where the profile has several */
    hp_function_costs inside, blame, origins;
    hp_function_costs path;    /* from the first blamed function outwards, while that is proven */
    double outer_calls, calls; /* of its main function: 600 copies made 802,200 calls; or NAN */
    hp_advice_list advice;
};

/* Has only its name, traits and set. Borrows the name. */
struct hp_category hp_category_new(const struct hp_profile *p, const char *name,
                                   const hp_ids *functions);
void hp_category_free(struct hp_category *category);

/* Fills the lists of functions, and the calls. */
void hp_examine(struct hp_category *category, const struct hp_context *context);

/* Whether it is large enough to speak of. Waiting never is. */
bool hp_matters(const struct hp_category *category);

/* The cost of `inner` while it runs beneath `outer`; NULL when it does not. */
const struct hp_named_cost *hp_nested_in(const struct hp_category *outer, const char *inner);

#endif
