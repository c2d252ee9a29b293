/* Stores the sections of a rule file, as scripts/settings.py sends them, in struct hp_rules. */
#ifndef HP_CLI_CONFIG_RULE_H
#define HP_CLI_CONFIG_RULE_H

#include "base/error.h"
#include "python/reply.h"
#include "rules/rules.h"

/* The section that is being read. Start with only `rules` set. */
struct cli_section {
    struct hp_rules *rules;
    const char *kind, *name;
    void *fields;                    /* its struct */
    const struct hp_patterns *grown; /* the list that the last of rules->patterns belongs to */
};

/* Takes a `section`, `text`, `flag` or `pattern` record, after its line. Copies all text. */
bool cli_add_to_rules(struct cli_section *section, struct hp_reply *r, struct hp_error *err);

#endif
