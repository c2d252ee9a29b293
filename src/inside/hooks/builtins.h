/* Hears the calls of functions written in C. The pointer to the C function is changed in place, so
 * the object stays the one that the program has, under whatever name. */
#ifndef HP_INSIDE_HOOKS_BUILTINS_H
#define HP_INSIDE_HOOKS_BUILTINS_H

#include "inside/hooks/hook.h"

/* Makes one if need be. NULL if the function is of a kind that cannot be watched. Allocates. */
struct hp_watch *hp_watch_builtin(PyObject *function);

#endif
