/* Finds the other programs that commands run. */
#ifndef HP_CLI_PROGRAMS_H
#define HP_CLI_PROGRAMS_H

#include "cli/options.h"

/* --python; else the active virtual environment's; else that of the one this command is installed
 * in, unless that is for it alone; else python3 on PATH; else the one that it runs in. The caller
 * frees it. */
char *cli_user_python(const struct cli_args *args);

#endif
