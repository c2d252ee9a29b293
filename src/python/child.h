/* Calls a function of a built-in script in another Python, for modules that the embedded one lacks.
 * The script must import no other script but `records`, and that only for its types. */
#ifndef HP_PYTHON_CHILD_H
#define HP_PYTHON_CHILD_H

#include "python/call.h"

/* As hp_python_call. `arguments` are names and texts in turn, up to a NULL. They go through a pipe,
 * so no other process can see them. */
bool hp_python_child(const char *python, const char *script, const char *function,
                     const char *const *arguments, hp_take_reply *take, void *context,
                     struct hp_error *err);

#endif
