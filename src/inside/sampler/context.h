/* Finds a thread's request in its context variables, which asyncio, thread pools and greenlets
 * already carry to wherever the work goes on. */
#ifndef HP_INSIDE_SAMPLER_CONTEXT_H
#define HP_INSIDE_SAMPLER_CONTEXT_H

#include "inside/sampler/peek.h"

/* The token in a contextvars.Context, or 0. */
uint32_t hp_request_in_context(hp_address context);

#endif
