/* Defaults and rules from files. */
#ifndef HP_CLI_CONFIG_CONFIG_H
#define HP_CLI_CONFIG_CONFIG_H

#include "cli/options.h"

/* Applies --config or the nearest project file (with cli_set_default), then each --rules file. */
bool cli_configure(struct cli_args *args, struct hp_error *err);

#endif
