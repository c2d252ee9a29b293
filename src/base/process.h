/* Starts other programs directly, never through a shell. */
#ifndef HP_BASE_PROCESS_H
#define HP_BASE_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

bool hp_is_on_path(const char *name);

/* Looks argv[0] up on PATH. Each of `fds` becomes the child's standard input, output and error;
 * -1 keeps ours. Returns the child, or -1 with errno set. */
pid_t hp_spawn(const char *const argv[], const int fds[3]);

/* The child's exit status, or 128 plus the signal that ended it. */
int hp_wait(pid_t child);

#endif
