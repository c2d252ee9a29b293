/* The actions that tell the sampler where a request is while it awaits, or a program outside
 * requests. */
#ifndef HP_INSIDE_HOOKS_AWAITS_H
#define HP_INSIDE_HOOKS_AWAITS_H

#include "inside/hooks/hook.h"

/* The call is of a coroutine, and that is the place while it lasts. Middleware often puts it in a
 * task of its own, which cannot be reached from the coroutine that the server called. */
extern const struct hp_action hp_rests_here;

/* The value is the place if it is a coroutine. An event loop gives the earlier one back. */
extern const struct hp_action hp_awaits, hp_runs_loop;

/* The value is the task's coroutine. */
extern const struct hp_action hp_starts_task;

/* The place of that request is the outermost coroutine that is running now, if there is one. */
void hp_rest_in_task(uint32_t token);

#endif
