/* Lets the program go on when the recorder runs out of memory. Whatever allocates runs inside
 * hp_try, to which a failed allocation jumps back. The recorder then stops for good. */
#ifndef HP_INSIDE_RECOVERY_H
#define HP_INSIDE_RECOVERY_H

#include <stdatomic.h>
#include <stdbool.h>

extern _Atomic bool hp_stopped;

bool hp_recovery_begin(void);

/* False if the work was cut short, or not begun since the recorder has stopped. */
bool hp_try(void (*work)(void *context), void *context);

/* Guards what the program's threads share with the sampler's. A jump back releases it. Call nothing
 * of Python's while it is held. */
void hp_lock(void);
void hp_unlock(void);

#endif
