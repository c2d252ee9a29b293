/* One look at every thread of the program. For the sampling thread alone. */
#ifndef HP_INSIDE_SAMPLER_THREADS_H
#define HP_INSIDE_SAMPLER_THREADS_H

#include "inside/sampler/layout.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* What the module tells the sampling thread about the interpreter. */
struct hp_interpreter {
    void *state;
    void *(*first_thread)(void *state);
    hp_address runtime; /* the GIL lies within these bytes */
    size_t runtime_bytes;
    _Atomic hp_address collecting; /* the thread that runs the garbage collector now, or 0 */
    _Atomic unsigned tasks;        /* that asyncio has made since asyncio.run began */
    bool only_requests;            /* the rest of the program is not being recorded */
};

extern struct hp_interpreter hp_interpreter;

/* Gives each thread, and each request that awaits, a sample of that weight. False if the program
 * has nothing to do. */
bool hp_sample_threads(int64_t now_ns, int64_t weight_ns);

/* Before the sampling thread ends. */
void hp_threads_close_files(void);

/* As hp_stacks_forget, which it calls. */
void hp_threads_forget(bool release);

#endif
