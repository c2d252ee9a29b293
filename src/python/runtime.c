#include "python/runtime.h"

bool hp_python_fail(struct hp_error *err) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *text = value ? PyObject_Str(value) : NULL;
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    const char *cause = bytes ? PyBytes_AsString(bytes) : "no description";
    if (type == PyExc_MemoryError)
        hp_fail(err, "out of memory");
    else if (type == PyExc_ValueError || !type)
        hp_fail(err, "%s", cause);
    else
        hp_fail(err, "%s: %s", PyExceptionClass_Name(type), cause);
    PyErr_Clear();
    Py_XDECREF(bytes);
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return false;
}
