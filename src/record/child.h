/* The recorded program: held until perf is attached, then run as if it had been started alone. */
#ifndef HP_RECORD_CHILD_H
#define HP_RECORD_CHILD_H

#include "base/error.h"

#include <signal.h>

struct hp_child {
    pid_t pid;
    const char *name;
    int gate;   /* a byte releases the child, which answers with errno if it cannot start */
    int status; /* from waitpid */
};

/* Forks a child that will run `argv` with this process's environment as it is now.
 * With `quiet`, its standard output goes to standard error. */
bool hp_child_hold(struct hp_child *child, const char *const *argv, bool quiet,
                   struct hp_error *err);

/* Releases the child and waits for it, passing on the signals that are sent to us alone. */
bool hp_child_run(struct hp_child *child, struct hp_error *err);

/* The signals that hp_child_run passes on. */
sigset_t hp_child_signals(void);

#endif
