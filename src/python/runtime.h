/* What the files that use Python's C API share. */
#ifndef HP_PYTHON_RUNTIME_H
#define HP_PYTHON_RUNTIME_H

/* One wheel serves every Python from 3.9, so this is its stable ABI. Free-threaded builds have
 * none, and the start-up of an embedded interpreter is no part of it. */
#include <pyconfig.h>
#if !defined(Py_GIL_DISABLED) && !defined(HP_WHOLE_PYTHON_API)
#define Py_LIMITED_API 0x03090000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/buffer.h"

#define HP_SCRIPT_PREFIX "hotpickle_"

struct hp_arguments;

/* These two, and those of interpreter.h, are defined once for the program that embeds libpython
 * (embedded.c) and once for the wheel's module (wheel/host.c). */

/* Starts the interpreter if need be and takes its lock; release it with PyGILState_Release. */
bool hp_python_enter(PyGILState_STATE *lock, struct hp_error *err);
/* A new reference to the module HP_SCRIPT_PREFIX NAME, or NULL with an exception. */
PyObject *hp_python_script(const char *module_name);

/* Turns the pending exception into an error. Always false. */
bool hp_python_fail(struct hp_error *err);

/* A function whose `self` is a capsule of `state`. It must not outlive that. */
PyObject *hp_python_closure(PyMethodDef *method, void *state);

/* The keyword arguments, or NULL with an exception. */
PyObject *hp_arguments_dict(struct hp_arguments *a);
void hp_arguments_clear(struct hp_arguments *a);

/* Not Py_RETURN_NONE: with later headers it skips the count of references, which 3.9 keeps. */
static inline PyObject *hp_python_none(void) {
    return Py_BuildValue("");
}

#endif
