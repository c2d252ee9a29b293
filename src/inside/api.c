#include "inside/api.h"

#include <dlfcn.h>

struct hp_python hp_python;

bool hp_python_begin(void) {
    struct hp_python *p = &hp_python;
    *p = (struct hp_python){dlsym(RTLD_DEFAULT, "_PyType_Lookup"),
                            dlsym(RTLD_DEFAULT, "PyUnicode_AsUTF8AndSize"),
                            dlsym(RTLD_DEFAULT, "PyContextVar_Get"),
                            dlsym(RTLD_DEFAULT, "PyContextVar_Set"),
                            dlsym(RTLD_DEFAULT, "PyThreadState_EnterTracing"),
                            dlsym(RTLD_DEFAULT, "PyThreadState_LeaveTracing"),
                            PyUnicode_InternFromString("__get__"),
                            PyUnicode_InternFromString("__func__"),
                            PyUnicode_InternFromString("__code__")};
    if (!p->look_up_in_type || !p->utf8_of || !p->get_variable || !p->set_variable)
        PyErr_SetString(PyExc_ImportError, "the interpreter lacks a function");
    return !PyErr_Occurred();
}
