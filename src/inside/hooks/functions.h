/* Hears the calls of Python functions. Nothing stands between caller and callee, so the function,
 * its tracebacks and the depth of recursion stay as they were.
 *
 * From 3.12, sys.monitoring calls the three callbacks. Before, scripts/exchange.py gives the
 * function code that begins with `guard = iter(probe)`, keeps the guard at the bottom of its stack,
 * and returns `guard[value]`. An exception drops the guard. As the code seems to be inside a loop,
 * a debugger's jump cannot skip the guard. */
#ifndef HP_INSIDE_HOOKS_FUNCTIONS_H
#define HP_INSIDE_HOOKS_FUNCTIONS_H

#include "inside/hooks/hook.h"

/* NULL if that code object has none. */
struct hp_watch *hp_watch_of_code(hp_address code);

/* Makes one if need be. Allocates. */
struct hp_watch *hp_watch_code(PyObject *code);

PyObject *hp_on_start(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *hp_on_return(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *hp_on_unwind(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

PyObject *hp_new_probe(void);

#endif
