/* The lines of the user's code that pickle, copy, query and so on, as `record` counted them. */
#ifndef HP_ANALYZE_REQUESTS_SITES_H
#define HP_ANALYZE_REQUESTS_SITES_H

#include "model/profile.h"

/* The texts are borrowed from the profile. */
struct hp_counted_site {
    const char *operation;
    const char *name, *file; /* empty if none of the user's code started the calls */
    uint32_t line;
    struct hp_traffic sum;
    const struct hp_kept *kept; /* or NULL */
};

/* Most bytes first, then most calls. */
typedef HP_VEC(struct hp_counted_site) hp_counted_sites;

/* A sum that budgets and diffs go by: the calls or bytes of one or two operations. */
struct hp_tally {
    const char *name;
    struct hp_str operations[2];
    bool in_bytes;
};

/* Those that every request has. */
enum { HP_QUERIES, HP_COPIES, HP_PICKLED_BYTES, HP_TALLY_COUNT };
extern const struct hp_tally hp_tallies[HP_TALLY_COUNT];

/* Borrows the name. */
static inline struct hp_tally hp_calls_tally(struct hp_str operation) {
    return (struct hp_tally){"calls", {operation}, false};
}

static inline bool hp_tally_has(struct hp_tally tally, struct hp_str operation) {
    return hp_str_same(tally.operations[0], operation) ||
           hp_str_same(tally.operations[1], operation);
}

double hp_tally_at(const struct hp_counted_site *site, struct hp_tally tally);
double hp_tally_of(const hp_counted_sites *sites, struct hp_tally tally);

/* Sites, and the number of requests to divide their sums by. Zeroed is a run that had none. */
struct hp_averaged_sites {
    const hp_counted_sites *sites;
    double count;
};

/* The user's line whose function has gained the most since `before`; NULL if none has gained. */
const struct hp_counted_site *hp_grown_site(struct hp_averaged_sites before,
                                            struct hp_averaged_sites after, struct hp_tally tally);

struct hp_operation_sum {
    const char *operation;
    struct hp_traffic sum;
    const struct hp_counted_site *busiest; /* the user's line with the most calls, or NULL */
};

/* Most calls first. */
typedef HP_VEC(struct hp_operation_sum) hp_operation_sums;

/* Borrows the sites. The caller frees the list. */
hp_operation_sums hp_sum_by_operation(const hp_counted_sites *sites);

/* The site whose saved payload is the largest, or NULL. */
const struct hp_counted_site *hp_largest_kept(const hp_counted_sites *sites);

/* Over all requests and outside them. The caller frees the list. */
hp_counted_sites hp_find_counted_sites(const struct hp_profile *p);

/* For building a list. Rows must come in the order of a finished profile. */
void hp_add_to_sites(hp_counted_sites *sites, const struct hp_counts *counts,
                     const struct hp_calls *row);
void hp_sort_sites(hp_counted_sites *sites);

#endif
