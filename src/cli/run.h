/* The whole command, for main and for the wheel's module. */
#ifndef HP_CLI_RUN_H
#define HP_CLI_RUN_H

/* Returns the exit status. */
int cli_run(int argc, char **argv);

#endif
