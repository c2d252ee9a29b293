/* The options for stores, and keeping the passwords of servers out of everything that is shown. */
#ifndef HP_CLI_STORES_H
#define HP_CLI_STORES_H

#include "cli/options.h"

/* Fills `args->load.store`, and replaces each input that has a password by its address without. */
void cli_prepare_stores(struct cli_args *args);

#endif
