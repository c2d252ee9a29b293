/* The actions that count a call, for its request and for the user's line that starts it. Their
 * word is the operation. */
#ifndef HP_INSIDE_HOOKS_COUNTS_H
#define HP_INSIDE_HOOKS_COUNTS_H

#include "inside/hooks/hook.h"
#include "inside/hooks/worker.h"

/* Its values are the payload, and what a function that calls itself passes on. */
extern const struct hp_action hp_counts;

/* For a built-in function that may do its work by calling another that is counted. */
extern const struct hp_action hp_counts_outermost;

/* For a built-in function that reads or writes a file. The payload is what the methods that it
 * calls have moved, so they have the second action, whose value is bytes or a number of them. */
extern const struct hp_action hp_counts_file, hp_moves;

/* How many of those calls are in progress. */
extern unsigned hp_open_meters;

/* keep(operation, place, bytes, payload or its file) saves the largest pickle of a line, and gives
 * the name of the saved file. */
void hp_keep_payloads(PyObject *keep);

/* Counts the call that a worker has held back, now that its work is known. */
void hp_count_held(struct hp_worker *worker);

#endif
