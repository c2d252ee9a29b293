/* Starts other programs directly, never through a shell. */
#ifndef HP_BASE_PROCESS_H
#define HP_BASE_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* The first program of that name on PATH, or NULL. The caller frees it. */
char *hp_find_on_path(const char *name);
bool hp_is_on_path(const char *name);

/* The path by which this process was started, with its links as they are. Empty if unknown. */
const char *hp_started_as(void);

/* The hotpickle command's own file, or NULL; the caller frees it. The wheel's command runs inside a
 * Python, so it has to be set there. */
char *hp_command_path(void);
void hp_set_command_path(const char *path);

/* pipe() and socketpair(), with ends that no other program inherits. */
bool hp_private_pipe(int ends[2]);
bool hp_private_sockets(int ends[2]);

/* Looks argv[0] up on PATH. Each of `fds` becomes the child's standard input, output and error;
 * -1 keeps ours. Returns the child, or -1 with errno set. */
pid_t hp_spawn(const char *const argv[], const int fds[3]);

/* The child's exit status, or 128 plus the signal that ended it. */
int hp_wait(pid_t child);

#endif
