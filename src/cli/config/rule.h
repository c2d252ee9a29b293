/* Turns a rule's section of a settings file into a struct hp_rule. */
#ifndef HP_CLI_CONFIG_RULE_H
#define HP_CLI_CONFIG_RULE_H

#include "cli/config/file.h"
#include "rules/rules.h"

/* Adds the rule that starts at `start`, whose settings follow it. Copies all text. */
bool cli_add_rule(const struct cli_config_file *file, const struct cli_setting *start,
                  struct hp_rules *rules, struct hp_error *err);

#endif
