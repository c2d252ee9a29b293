/* A piece of advice, and the evidence that calls for it. */
#ifndef HP_ADVICE_RULE_H
#define HP_ADVICE_RULE_H

#include "analyze/analysis.h"

/* The category that advice is sought for. */
struct hp_subject {
    const struct hp_diagnosis *diagnosis;
    const struct hp_category *category;
    bool seen_natively; /* a native profile of the same report has the category too */
};

enum hp_advice_tier {
    HP_SPECIFIC,    /* given whenever its signs cost enough */
    HP_GENERAL,     /* unless specific advice already explains most of the category */
    HP_LAST_RESORT, /* the same, and only when the category has no other advice */
};

enum { HP_MAX_SIGNS = 2 };

struct hp_advice_rule {
    const char *id;         /* given once per profile, so rows may share one */
    const char *categories; /* a glob */
    enum hp_advice_tier tier;
    bool signs_are_callers;

    /* The functions that the change makes cheaper; none stands for the whole category. Their cost
     * counts only beneath the category, unless `signs_are_callers` of it. */
    struct hp_pattern signs[HP_MAX_SIGNS];

    /* Functions that must, and must not, cost at least half as much as the signs. */
    struct hp_pattern needs, unless;

    /* For what patterns cannot say. It may change `saves`. */
    bool (*weigh)(const struct hp_subject *subject, struct hp_cost *saves);

    /* May hold {times} and {packages}; also {in origin}, {of origin} and {in blame}, which become
     * " in NAME" when the profile proves who it is, and nothing otherwise. */
    const char *text;
    const char *unsafe;
    const char *measured; /* from tests/bench/bench_fixes.py, as docs/advice.md lists it */
};

/* Rows that can save the same are given in this order. NULL past the last. */
const struct hp_advice_rule *hp_advice_rule_at(size_t index);

/* The rows for other people's libraries, which hp_advice_rule_at includes. */
const struct hp_advice_rule *hp_library_advice_at(size_t index);

#endif
