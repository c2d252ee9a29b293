/* The finished results that every report is written from. */
#ifndef HP_ANALYZE_ANALYSIS_H
#define HP_ANALYZE_ANALYSIS_H

#include "analyze/bounds/cost.h"
#include "model/loaded.h"
#include "rules/match.h"

/* A line of source on disk. */
struct hp_site {
    char *path; /* as found here, after --source-root */
    uint32_t line;
    char *code;      /* without its indentation */
    uint32_t others; /* further lines of the function that could be the call */
    bool changed;    /* the file differs from the one that was recorded */
};

/* A function's part in a category's cost. */
struct hp_function_cost {
    hp_function_id function;
    struct hp_cost cost;
    double calls;         /* of the function when inside, or from it when blamed; NAN if unknown */
    uint32_t line;        /* the executing line, where samples give it; otherwise 0 */
    hp_function_id next;  /* blame and origins: its heaviest callee on the way; or HP_NONE */
    bool repeats;         /* inside: mostly the same time as an earlier row, which calls it */
    struct hp_site *site; /* blame and origins: the call, if the source was found; or NULL */
};

typedef HP_VEC(struct hp_function_cost) hp_function_costs;

/* The first function, if it is proven to have some of the cost; otherwise HP_NONE. */
static inline hp_function_id hp_first_proven(const hp_function_costs *rows) {
    return rows->len && rows->at[0].cost.low > 0 ? rows->at[0].function : HP_NONE;
}

struct hp_named_cost {
    const char *name;
    struct hp_cost cost;
};

typedef HP_VEC(struct hp_named_cost) hp_named_costs;

struct hp_advice {
    const char *id;
    char *text;           /* what to change, in a sentence or two */
    const char *unsafe;   /* when not to; may be NULL for a user's rule */
    const char *measured; /* the speed-up that `make bench` measures, or NULL */
    struct hp_cost saves; /* the cost that the change acts on: it cannot save more */
};

/* Every list is sorted by cost, largest first, except `path`. */
struct hp_category {
    const char *name;
    struct hp_function_set set; /* holds the category's cost */
    hp_named_costs parts;
    hp_named_costs nested;   /* other categories, while they run beneath this one */
    hp_named_costs commands; /* where the profile has several */
    hp_function_costs inside, blame, origins;
    hp_function_costs path;    /* from the first blamed function outwards, while that is proven */
    double outer_calls, calls; /* of its main function: 600 copies made 802,200 calls; or NAN */
    HP_VEC(struct hp_advice) advice;
};

struct hp_diagnosis {
    const struct hp_profile *profile;
    struct hp_matcher *matcher;
    HP_VEC(struct hp_category) categories;
    const char **category_of; /* by function: the costliest category it is in, or NULL */
    bool origins_in_packages; /* no code of the user's was found, so packages stand in for it */
    hp_named_costs commands, modules; /* own cost by command and by shared object */
};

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

struct hp_analysis {
    const struct hp_loaded *loaded;
    hp_warnings warnings;
    HP_VEC(struct hp_diagnosis) diagnoses; /* one per loaded profile, in order */
    HP_VEC(struct hp_combined) combined;

    /* The Python profile with the native one grafted beneath its builtins, or NULL. */
    struct hp_diagnosis *joined;
};

struct hp_analysis_options {
    struct hp_rules rules;
    hp_names app;          /* path prefixes of the user's code */
    hp_names source_roots; /* "DIR" or "RECORDED=DIR" */
    bool find_sites;       /* look for source on disk */
};

/* Borrows `loaded`, whose profiles must be finished. */
struct hp_analysis *hp_analyze(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options);
void hp_analysis_free(struct hp_analysis *analysis);

/* NULL when the profile has nothing of that category. */
const struct hp_category *hp_category_named(const struct hp_diagnosis *d, const char *name);

/* Whether it is large enough to be the verdict. `wait` never is. */
bool hp_matters(const struct hp_category *category);

/* Examines what a user names (see hp_select) as if it were a category, but without advice. It has
 * no members if nothing matches. Release it with hp_category_free. */
struct hp_category hp_investigate(const struct hp_diagnosis *d,
                                  const struct hp_analysis_options *options, const char *what);
void hp_category_free(struct hp_category *category);

/* The costliest category that matters; NULL when none does. */
const struct hp_category *hp_verdict(const struct hp_diagnosis *d);

/* The cost of `inner` while it runs beneath `outer`; NULL when it does not. */
const struct hp_named_cost *hp_nested_in(const struct hp_category *outer, const char *inner);

/* The one graph to draw or export: the joined one if there is one, else the first. */
const struct hp_diagnosis *hp_main_diagnosis(const struct hp_analysis *analysis);

#endif
