/* What `hotpickle manual` writes, all of it from the table in options.c. */
#ifndef HP_CLI_MANUAL_MANUAL_H
#define HP_CLI_MANUAL_MANUAL_H

#include <stdio.h>

void cli_write_man_page(FILE *out);
void cli_write_bash_completion(FILE *out);
void cli_write_zsh_completion(FILE *out);

#endif
