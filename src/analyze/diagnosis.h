/* Everything that is known about one profile. */
#ifndef HP_ANALYZE_DIAGNOSIS_H
#define HP_ANALYZE_DIAGNOSIS_H

#include "analyze/finding.h"
#include "analyze/requests/requests.h"
#include "base/warning.h"
#include "rules/match.h"

struct hp_analysis_options {
    struct hp_rules rules;
    hp_names app;          /* path prefixes of the user's code */
    hp_names source_roots; /* "DIR" or "RECORDED=DIR" */
    bool find_sites;       /* look for source on disk */
    unsigned jobs;         /* threads; 0 for all cores */
};

typedef HP_VEC(struct hp_category) hp_categories;

struct hp_diagnosis {
    const struct hp_profile *profile;
    struct hp_matcher *matcher;
    struct hp_context context;
    unsigned jobs; /* for hp_parallel_each; 1 for a small profile */
    hp_categories categories;
    hp_categories topics;             /* see struct hp_traits */
    hp_function_findings findings;    /* best first */
    const char **category_of;         /* by function: the costliest category it is in, or NULL */
    bool origins_in_packages;         /* no code of the user's was found, so packages stand in */
    hp_named_costs commands, modules; /* own cost by command and by shared object */
    char *imported;                   /* see hp_find_sites; NULL without source */
    hp_requests requests;
    hp_counted_sites sites;
    struct {
        hp_doubts everywhere;
        hp_doubts of_run; /* about its sums, and not about every request */
        struct hp_interner reasons;
    } doubts; /* see requests/missed.h */
};

typedef HP_VEC(struct hp_diagnosis) hp_diagnoses;

/* The categories and then the topics; NULL past the last. */
static inline const struct hp_category *hp_known_cost_at(const struct hp_diagnosis *d,
                                                         size_t index) {
    size_t topic = index - d->categories.len;
    return index < d->categories.len ? &d->categories.at[index]
           : topic < d->topics.len   ? &d->topics.at[topic]
                                     : NULL;
}

/* Borrows the profile, which must be finished. */
struct hp_diagnosis hp_diagnose(const struct hp_profile *p,
                                const struct hp_analysis_options *options);
void hp_diagnosis_free(struct hp_diagnosis *d);

bool hp_has_native_code(const struct hp_diagnosis *d);

/* Which of two profiles leads a report. It does not depend on the order of the inputs. */
bool hp_tells_more(const struct hp_diagnosis *a, const struct hp_diagnosis *b);

/* NULL when the profile has nothing of that category. */
const struct hp_category *hp_category_named(const struct hp_diagnosis *d, const char *name);

/* The costliest category that matters; NULL when none does. */
const struct hp_category *hp_leading_category(const struct hp_diagnosis *d);

/* The category of waiting; NULL when nothing waits. */
const struct hp_category *hp_idle_category(const struct hp_diagnosis *d);

/* The user's code; where the profile does not tell whose code is whose, all that may be. */
bool hp_is_editable(const struct hp_diagnosis *d, hp_function_id f);

/* The call that advice speaks of; NULL without its source. */
const struct hp_function_cost *hp_main_call_of(const struct hp_diagnosis *d,
                                               const struct hp_category *c);

/* Examines what a user names (see hp_select) as if it were a category, but without advice. It has
 * no members if nothing matches. Release it with hp_category_free. */
struct hp_category hp_investigate(const struct hp_diagnosis *d,
                                  const struct hp_analysis_options *options, const char *what);

#endif
