/* Names the C function that a frame is calling, as cProfile would, so that one set of rules
 * serves both. Nothing of the program's is run. */
#ifndef HP_INSIDE_SAMPLER_CALLEE_H
#define HP_INSIDE_SAMPLER_CALLEE_H

#include "inside/sampler/peek.h"

/* False for a Python function, a class, or anything else that has no such name. */
bool hp_name_callee(hp_address callable, hp_buffer *name);

/* False unless it is an iterator of an extension's own, such as a CSV reader or a cursor. */
bool hp_name_iterator(hp_address iterator, hp_buffer *name);

#endif
