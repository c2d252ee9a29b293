/* The stable ABI of Python 3.9, which every later version loads. Include it before the C library.
 */
#ifndef HP_RECORD_SAMPLER_API_H
#define HP_RECORD_SAMPLER_API_H

/* Whatever is special about the Python that these headers come with, the program's may differ. */
#include <pyconfig.h>
#undef Py_GIL_DISABLED
#undef Py_TRACE_REFS
#undef Py_DEBUG

#define Py_LIMITED_API 0x03090000
#include <Python.h>

/* Later headers would have these macros skip the count of references, which 3.9 still keeps. */
static inline PyObject *hp_new_reference(PyObject *object) {
    Py_IncRef(object);
    return object;
}

static inline PyObject *hp_none(void) {
    return hp_new_reference(Py_None);
}

#endif
