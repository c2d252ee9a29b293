/* Which functions belong to which category, and what to advise.
 *
 * Each section of a rule file (rules/data/README.md) becomes one of these structs, with a field for
 * each key. The files in rules/data are built in, by mk/rules.py; a user's are read by cli/config.
 */
#ifndef HP_RULES_RULES_H
#define HP_RULES_RULES_H

#include "model/profile.h"

/* Patterns are globs with alternatives (hp_glob). A NULL pattern asks for nothing. */
struct hp_pattern {
    /* A Python function's name, qualified or not. With `file` unset: a builtin as "module.name" or
     * "Type.method" (see hp_builtin_name), or a native symbol. */
    const char *name;

    /* The end of a library's path, in whole components, as in "json/decoder.py". A user's file
     * matches only a pattern that has a directory, so their own copy.py is not the library's. */
    const char *file;

    /* A native function's shared object. */
    const char *module;

    /* Where directories were stripped, "json/__init__.py" can only be told by its base name. It
     * then matches if this is "*", or if the profile has a function that fits this "file:name", or
     * one of several that " or " separates. */
    const char *witness;

    /* `name` and `file` apply to any function, whoever owns it. */
    bool anywhere;
};

/* A function fits the list if it fits any of them. */
struct hp_patterns {
    const struct hp_pattern *at;
    size_t len;
};

struct hp_rule {
    const char *category;
    const char *part; /* may be NULL */
    struct hp_patterns match;
    struct hp_patterns called_by, not_called_by;
    const char *when;   /* one of the tests in classify.c, or NULL */
    const char *advice; /* for a user's rule; may be NULL */

    /* A builtin that samplers leave out, or NULL. The rest says where it runs, for
     * analyze/prepare/restore.h: `source` is a glob for the names that a line calls. */
    const char *builtin, *source;
    struct hp_patterns hidden_in, callbacks, also_called_by;
    bool lines_only; /* it is written in Python, so only a line profile leaves it out */
};

/* What the rules say about a category as a whole, so that no other code needs its name. */
struct hp_traits {
    const char *name;
    const char *activity; /* "deep-copying", to follow "spends its time"; may be NULL */
    const char *call, *calls, *inner_calls; /* "copy", "copies", "objects"; NULL if not counted */
    const char *color;                      /* "#3b8cf0", or NULL */

    /* Functions that are called once for each `call`; see hp_count_by_rules in analyze/topics.h. */
    struct hp_patterns counts;

    /* What hooks count its calls as, or NULL; and functions that run only during such a call. */
    const char *operation;
    struct hp_patterns performs;

    /* Set for a topic: a known cost that is no category. It is not listed among them, and gives
     * findings of this kind. */
    const char *finding;

    bool set_up;         /* a topic that matters only when it is done again and again */
    bool idle;           /* the program does nothing meanwhile, so it is never the verdict */
    bool runs_modules;   /* what runs beneath it is modules' bodies */
    bool seen_by_tracer; /* both cProfile and perf always show it */

    /* Only a profile with native frames can see it, or one with the frame `shown_by`. */
    bool native_only;
    const char *shown_by;
};

/* A piece of advice, and the evidence that calls for it. */
struct hp_advice_rule {
    const char *id;       /* given once per profile, so rules may share one */
    const char *category; /* a glob */
    const char *tier;     /* "specific", "general" or "last-resort" */

    /* What the change makes cheaper: `signs` while they run beneath the category, or `callers` of
     * it wherever they run, or the category while it is `beneath` these. Otherwise all of it. */
    struct hp_patterns signs, callers, beneath;

    struct hp_patterns shows;         /* each must take a telling part of the category */
    struct hp_patterns often;         /* must be called about as often as the category */
    struct hp_patterns through;       /* may stand between the user's code and the signs */
    struct hp_patterns needs, unless; /* must, and must not, cost half as much as it saves */
    struct hp_patterns absent;        /* must not be in the profile at all */
    const char *when;                 /* tests of advice/conditions.c, one to a line; or NULL */

    const char *text;     /* advice/text.c fills its placeholders */
    const char *avoid;    /* follows "Don't do this" */
    const char *measured; /* from tests/bench/bench_fixes.py */
};

/* What the recorder does at the calls of some functions; rules/data/HOOKS.md. */
struct hp_hook_rule {
    const char *name;
    const char *setting; /* for inside/scripts/hooks.py */
};

/* Zeroed is empty. */
struct hp_rules {
    HP_VEC(struct hp_rule) list;
    HP_VEC(struct hp_traits) traits;
    HP_VEC(struct hp_advice_rule) advice;
    HP_VEC(struct hp_hook_rule) hooks;
    struct hp_interner strings; /* these two own what a user's rules point to */
    HP_VEC(struct hp_pattern *) patterns;
};

extern const struct hp_rules hp_builtin_rules;

void hp_rules_free(struct hp_rules *rules);

/* The user's, then the built-in ones; NULL past the last. `rules` may be NULL. */
const struct hp_rule *hp_rule_at(const struct hp_rules *rules, size_t index);
const struct hp_advice_rule *hp_advice_rule_at(const struct hp_rules *rules, size_t index);

/* The settings of the user's hooks, and of the built-in ones that those do not replace by name. The
 * caller frees the list. */
hp_names hp_hook_settings(const struct hp_rules *rules);

#endif
