/* Whose work a thread is doing.
 *
 * A request's token is in a context variable, which asyncio, greenlets and some pools carry along.
 * A thread that has none may have taken over work that another handed to it. */
#ifndef HP_INSIDE_HOOKS_WORKER_H
#define HP_INSIDE_HOOKS_WORKER_H

#include "inside/hooks/frames.h"

/* The request and the line that some work comes from. Either may be 0. */
struct hp_origin {
    uint32_t token, place;
};

/* A call that has been made, and is not in the ledger yet. */
struct hp_count {
    uint32_t operation, token;
    uint64_t bytes;
    bool unsized;
    PyObject *payload; /* owned, if payloads are kept */
};

struct hp_worker {
    struct hp_origin origin;
    hp_address source; /* the queue that gave it the work, or 0 */

    /* The frame of a call that is fetching the next work, and what it has decoded for that. */
    hp_address decoding;
    bool holds;
    struct hp_count held;

    /* A built-in function that is being counted, and may call another: its caller and operation. */
    hp_address counting_in;
    uint32_t counting;

    bool spawns; /* it is forking a child that is about to exec */
};

/* greenlet.getcurrent, once the program's work may run in greenlets. */
extern PyObject *hp_current_greenlet;

bool hp_workers_begin(void);

/* This thread's. NULL if it has none yet; the second makes one unless memory has run out. */
struct hp_worker *hp_worker(void);
struct hp_worker *hp_worker_made(void);

void hp_worker_take(struct hp_worker *worker, struct hp_origin origin, hp_address source);

uint32_t hp_context_token(void);
void hp_set_context_token(uint32_t token);

/* Of the request that this thread works for; that may have ended. */
uint32_t hp_current_token(void);

#endif
