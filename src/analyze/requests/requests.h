/* A recording's routes, tasks, tests and labels: how many, how long, and where their time goes. */
#ifndef HP_ANALYZE_REQUESTS_REQUESTS_H
#define HP_ANALYZE_REQUESTS_REQUESTS_H

#include "analyze/category.h"
#include "analyze/requests/sites.h"

/* Sampled time within a request, and the line of the user's code that has the most of it. */
struct hp_request_part {
    const struct hp_category *category; /* NULL for the time that is in none */
    hp_weight weight;
    hp_frame_id origin; /* or HP_NONE */
    hp_weight origin_weight;
};

/* Any number of an operation's calls may be missing. The texts are borrowed. */
struct hp_doubt {
    const char *operation, *reason; /* as in struct hp_missed */
};

typedef HP_VEC(struct hp_doubt) hp_doubts;

/* Everything here includes the requests that ran inside this one. */
struct hp_request {
    struct hp_str name;
    enum hp_request_kind kind;
    double count;     /* how many ended; NAN if the input only labels its samples */
    hp_weight lasted; /* exact: the time of those, awaits included */
    hp_weight weight; /* sampled */
    hp_weight inner;  /* the part of that in requests inside this one */
    hp_counted_sites sites;
    bool unended;                              /* one began, and is known not to have ended */
    hp_doubts doubts;                          /* about this request alone; see missed.h */
    HP_VEC(struct hp_request_part) categories; /* largest first */
    struct hp_request_part other;
};

/* Largest first. */
typedef HP_VEC(struct hp_request) hp_requests;

/* Borrows the profile and the categories. */
hp_requests hp_find_requests(const struct hp_profile *p, const struct hp_context *context,
                             const struct hp_category *categories, size_t category_count);
void hp_requests_free(hp_requests *requests);

/* NULL if there is none of that name. */
const struct hp_request *hp_request_named(const hp_requests *requests, struct hp_str name);

/* Whether all it does is run other requests, which then tell its story better. */
static inline bool hp_only_wraps(const struct hp_request *r) {
    return r->inner > r->weight * 0.9;
}

/* Its time: exact, unless none has ended or it is start-up. */
static inline hp_weight hp_request_time(const struct hp_request *r) {
    return r->count > 0 ? r->lasted : r->weight;
}

#endif
