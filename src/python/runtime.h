/* What the files of this folder share. */
#ifndef HP_PYTHON_RUNTIME_H
#define HP_PYTHON_RUNTIME_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "base/buffer.h"

struct hp_arguments;

/* Starts the interpreter if need be and takes its lock; release it with PyGILState_Release. */
bool hp_python_enter(PyGILState_STATE *lock, struct hp_error *err);

/* Turns the pending exception into an error. Always false. */
bool hp_python_fail(struct hp_error *err);

/* A function whose `self` is a capsule of `state`. It must not outlive that. */
PyObject *hp_python_closure(PyMethodDef *method, void *state);

/* The keyword arguments, or NULL with an exception. */
PyObject *hp_arguments_dict(struct hp_arguments *a);
void hp_arguments_clear(struct hp_arguments *a);

#endif
