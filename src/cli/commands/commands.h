/* One function per command, each in the file of its name. See struct cli_command. */
#ifndef HP_CLI_COMMANDS_COMMANDS_H
#define HP_CLI_COMMANDS_COMMANDS_H

#include "base/error.h"

struct cli_args;

int cli_report(const struct cli_args *args, struct hp_error *err); /* and top */
int cli_explain(const struct cli_args *args, struct hp_error *err);
int cli_diff(const struct cli_args *args, struct hp_error *err);
int cli_check(const struct cli_args *args, struct hp_error *err);
int cli_export(const struct cli_args *args, struct hp_error *err);
int cli_pickle(const struct cli_args *args, struct hp_error *err);
int cli_measure(const struct cli_args *args, struct hp_error *err);
int cli_record(const struct cli_args *args, struct hp_error *err);
int cli_fix(const struct cli_args *args, struct hp_error *err);
int cli_manual(const struct cli_args *args, struct hp_error *err);

#endif
