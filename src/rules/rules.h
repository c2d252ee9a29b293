/* Which functions belong to which category. */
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
     * then matches if this is "*", or if the profile has a function that fits this "file:name". */
    const char *witness;

    /* For a user's rules: `name` and `file` apply to any function, whoever owns it. */
    bool anywhere;
};

struct hp_rule {
    const char *category;
    const char *part; /* may be NULL */
    struct hp_pattern pattern;
    const char *advice; /* a user's rule may bring its own; otherwise NULL */
};

/* A user's rules, which apply besides the built-in ones. Zeroed is empty. */
struct hp_rules {
    HP_VEC(struct hp_rule) list;
    struct hp_interner strings; /* owns the rules' text */
};

void hp_rules_free(struct hp_rules *rules);

/* The built-in rules; NULL past the last. */
const struct hp_rule *hp_builtin_rule(size_t index);

#endif
