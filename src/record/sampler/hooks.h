/* Watches calls without standing in their way: no frame of ours lies between caller and callee, so
 * tracebacks, warnings and the depth of recursion stay as they were.
 *
 * A built-in function is changed in place, and so stays the object that the program already has. A
 * Python function gets a stand-in that answers for it in everything else. */
#ifndef HP_RECORD_SAMPLER_HOOKS_H
#define HP_RECORD_SAMPLER_HOOKS_H

#include "record/sampler/api.h"

#include <stdbool.h>

bool hp_hooks_begin(void);

/* watch(function, before, after), which returns what to put in the function's place.
 *
 * before(*arguments) gets the values of keyword arguments last, and a method's object first. Unless
 * it returns None, after(what it returned, the result or None) follows, and anything but None from
 * that replaces the result. Either may be None. */
PyObject *hp_watch(PyObject *module, PyObject *arguments);

/* watch_and_count(function, operation, payload) counts its calls without running Python code. */
PyObject *hp_watch_and_count(PyObject *module, PyObject *arguments);

/* watch_and_pause(function) has the sampling thread away, and everything saved, during its calls.
 */
PyObject *hp_watch_and_pause(PyObject *module, PyObject *function);

#endif
