/* The stable ABI of Python 3.9, which every later version loads. Include it before the C library.
 */
#ifndef HP_INSIDE_API_H
#define HP_INSIDE_API_H

/* Whatever is special about the Python that these headers come with, the program's may differ. */
#include <pyconfig.h>
#undef Py_GIL_DISABLED
#undef Py_TRACE_REFS
#undef Py_DEBUG

#define Py_LIMITED_API 0x03090000
#include <Python.h>

#include <stdbool.h>

/* Flags of a built-in function that the stable ABI of 3.9 has no names for. */
enum { HP_FAST_CALL = 0x80, HP_TAKES_CLASS = 0x200 };

/* What every CPython exports, though not for that ABI; and names that are needed often. */
struct hp_python {
    PyObject *(*look_up_in_type)(PyTypeObject *type, PyObject *name);
    const char *(*utf8_of)(PyObject *text, Py_ssize_t *len);
    int (*get_variable)(PyObject *variable, PyObject *otherwise, PyObject **value);
    PyObject *(*set_variable)(PyObject *variable, PyObject *value);
    void (*enter_tracing)(PyThreadState *thread),
        (*leave_tracing)(PyThreadState *thread); /* 3.11 */
    PyObject *get, *func, *code;
};

extern struct hp_python hp_python;

/* False with an exception. */
bool hp_python_begin(void);

/* Later headers would have these macros skip the count of references, which 3.9 still keeps. */
static inline PyObject *hp_new_reference(PyObject *object) {
    Py_IncRef(object);
    return object;
}

static inline PyObject *hp_none(void) {
    return hp_new_reference(Py_None);
}

#endif
