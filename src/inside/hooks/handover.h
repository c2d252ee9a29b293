/* The actions that carry a request and a line from one thread to another. The first value is the
 * work, and the second the queue that it goes through, if there is one. */
#ifndef HP_INSIDE_HOOKS_HANDOVER_H
#define HP_INSIDE_HOOKS_HANDOVER_H

#include "inside/hooks/hook.h"
#include "inside/hooks/worker.h"

extern const struct hp_action hp_hands_over;

/* `takes` has the work at its start, and keeps it until its end. `fetches` returns the work, which
 * the thread keeps until it next turns to that queue. With the flag, the value is no work that was
 * handed over but a function of the user's, and the line is its definition. */
extern const struct hp_action hp_takes, hp_fetches;

/* A task gets the work. If that is another request's, its calls are stray from then on. */
extern const struct hp_action hp_receives;

/* What is counted during the call, before the work is known, is part of that work. */
extern const struct hp_action hp_decodes;

/* A note about an object or a number, of which only the latest thousands are kept. */
void hp_leave_note(uint64_t key, struct hp_origin note);
bool hp_find_note(uint64_t key, struct hp_origin *note);

#endif
