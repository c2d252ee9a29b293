/* Turns the frames of a running program into stacks of the recording. For the sampling thread
 * alone. A stack is a number: 0 is the empty one, and HP_NONE one that could not be read. */
#ifndef HP_INSIDE_SAMPLER_STACKS_H
#define HP_INSIDE_SAMPLER_STACKS_H

#include "inside/sampler/peek.h"

/* Numbers for a coroutine's function, and for the line that it is at. */
struct hp_coroutine {
    uint32_t code, frame;
};

struct hp_stack {
    uint32_t id;
    bool in_coroutine;
    bool has_innermost; /* a coroutine runs, and is not importing */
    struct hp_coroutine innermost;
};

/* `now_ns` says when what is remembered about an address must be looked at again. */
struct hp_stack hp_stack_of_thread(hp_address thread_state, int64_t now_ns);

/* The chain of awaits that starts at the frame of a suspended coroutine. */
uint32_t hp_stack_of_coroutine(hp_address next, int64_t now_ns);

/* Empty unless it is suspended. */
uint32_t hp_stack_of_greenlet(hp_address greenlet, int64_t now_ns);

/* The stack with one of the marks of model/marks.h on top. */
uint32_t hp_stack_marked(uint32_t stack, const char *mark);

/* Stands for a stack that could not be read. */
uint32_t hp_stack_lost(void);

/* Whether so much is remembered that it is time to forget it. */
bool hp_stacks_are_full(void);

/* Numbers start again. A forked child must not free what another thread may have been changing. */
void hp_stacks_forget(bool release);

#endif
