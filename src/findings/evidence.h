/* Works out what a suspect's time goes to: the kind of its finding, and the cost at stake. */
#ifndef HP_FINDINGS_EVIDENCE_H
#define HP_FINDINGS_EVIDENCE_H

#include "findings/suspects.h"

/* What a finding's words are made from. */
enum hp_reason {
    HP_IN_CATEGORY,   /* the function spends the cost in the finding's category */
    HP_IS_CATEGORY,   /* it is part of the category, whose callers are unknown */
    HP_NEAR_CATEGORY, /* it may call the category, but that is not proven */
    HP_IN_OWN_CODE,
    HP_IN_CALLEE,
    HP_BLOCKS_LOOP, /* it waits or computes in a coroutine without awaiting */
    HP_SPREAD_OUT,  /* over many callees */
    HP_NECK,        /* in a table, its total is the smallest that covers most of the time */
};

struct hp_lead {
    struct hp_function_finding finding; /* without words, lines and advice */
    struct hp_function_set set; /* of its function; its `profile` is NULL until it is needed */
    enum hp_reason reason;
    struct hp_edge call;             /* the one that tells most; its callee may be HP_NONE */
    const struct hp_category *outer; /* one that the finding's category is most of, or NULL */
    bool only_calls;                 /* the work is done further down */
    double stretches;                /* in which it blocks the loop by computing; or 0 */
    size_t overlaps; /* the number, from 1, of an earlier finding with the same time; or 0 */
};

typedef HP_VEC(struct hp_lead) hp_leads;

struct hp_lead hp_lead_new(hp_function_id f, struct hp_cost cost, enum hp_reason reason,
                           double score);
void hp_set_category(struct hp_lead *lead, const struct hp_category *category);

/* The function with its comprehensions. Release it with hp_set_free. */
struct hp_function_set hp_set_of(const struct hp_work *work, hp_function_id f);

/* The time during which the category runs beneath the set. */
struct hp_cost hp_time_in_category(const struct hp_function_set *set, const struct hp_category *c);

/* The lead has its set. */
struct hp_lead hp_follow(const struct hp_diagnosis *d, const struct hp_work *work,
                         const struct hp_suspect *suspect);

#endif
