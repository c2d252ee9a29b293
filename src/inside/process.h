/* Begins a process's recording, and begins it again in a forked child. */
#ifndef HP_INSIDE_PROCESS_H
#define HP_INSIDE_PROCESS_H

#include "inside/hooks/hook.h"

void hp_process_prepare(void);

/* It is paused once. Unless `whole`, it is for blocks: only they are sampled, and no child. False
 * with errno set. */
bool hp_process_begin(const char *directory, bool whole);

/* With no file and no thread yet: for a process that only forks those that matter. */
void hp_process_begin_in_children(const char *directory);

/* Does nothing unless this is a new child. */
void hp_process_follow_fork(void);

/* The sampling thread is away during the call, and everything is saved. The flag says that the call
 * ends the process. */
extern const struct hp_action hp_pauses;

/* The call forks a child that is about to exec. */
extern const struct hp_action hp_spawns;

#endif
