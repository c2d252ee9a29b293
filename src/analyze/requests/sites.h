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

/* The sums that budgets and diffs go by. */
enum hp_tally { HP_QUERIES, HP_COPIES, HP_PICKLED_BYTES, HP_TALLY_COUNT };

const char *hp_tally_name(enum hp_tally tally);

/* The name may be followed by a colon and more. */
bool hp_tally_named(const char *name, enum hp_tally *tally);

double hp_tally_at(const struct hp_counted_site *site, enum hp_tally tally);
double hp_tally_of(const hp_counted_sites *sites, enum hp_tally tally);

/* Sites, and the number of requests to divide their sums by. Zeroed is a run that had none. */
struct hp_averaged_sites {
    const hp_counted_sites *sites;
    double count;
};

/* The user's line whose function has gained the most since `before`; NULL if none has gained. */
const struct hp_counted_site *hp_grown_site(struct hp_averaged_sites before,
                                            struct hp_averaged_sites after, enum hp_tally tally);

/* The site whose saved payload is the largest, or NULL. */
const struct hp_counted_site *hp_largest_kept(const hp_counted_sites *sites);

/* Over all requests and outside them. The caller frees the list. */
hp_counted_sites hp_find_counted_sites(const struct hp_profile *p);

/* For building a list. Rows must come in the order of a finished profile. */
void hp_add_to_sites(hp_counted_sites *sites, const struct hp_counts *counts,
                     const struct hp_calls *row);
void hp_sort_sites(hp_counted_sites *sites);

#endif
