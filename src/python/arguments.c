/* Collects a call's arguments without the interpreter, and then makes Python objects of them. */
#include "python/runtime.h"

#include "python/call.h"

struct hp_argument {
    enum { INTEGER, FLAG, TEXT, PATH, BYTES, STREAM, LIST, END } type;
    const char *name;
    uint64_t integer;
    struct hp_str bytes;
    char *copy;
    hp_next_slice *next;
    void *stream;
};

void hp_pass_integer(struct hp_arguments *a, const char *name, uint64_t value) {
    HP_PUSH(a->list, {.type = INTEGER, .name = name, .integer = value});
}

void hp_pass_flag(struct hp_arguments *a, const char *name, bool value) {
    HP_PUSH(a->list, {.type = FLAG, .name = name, .integer = value});
}

void hp_pass_text(struct hp_arguments *a, const char *name, struct hp_str text) {
    char *copy = hp_str_copy(text);
    HP_PUSH(a->list, {.type = TEXT, .name = name, .bytes = {copy, text.len}, .copy = copy});
}

void hp_pass_path(struct hp_arguments *a, const char *name, const char *path) {
    HP_PUSH(a->list, {.type = PATH, .name = name, .copy = hp_str_copy(hp_str(path ? path : ""))});
}

void hp_pass_bytes(struct hp_arguments *a, const char *name, struct hp_str bytes) {
    HP_PUSH(a->list, {.type = BYTES, .name = name, .bytes = bytes});
}

void hp_pass_stream(struct hp_arguments *a, const char *name, hp_next_slice *next, void *stream) {
    HP_PUSH(a->list, {.type = STREAM, .name = name, .next = next, .stream = stream});
}

void hp_pass_list(struct hp_arguments *a, const char *name) {
    HP_PUSH(a->list, {.type = LIST, .name = name});
}

void hp_end_list(struct hp_arguments *a) {
    HP_PUSH(a->list, {.type = END});
}

void hp_arguments_clear(struct hp_arguments *a) {
    HP_EACH (argument, a->list)
        free(argument->copy);
    free(a->list.at);
    *a = (struct hp_arguments){0};
}

PyObject *hp_python_closure(PyMethodDef *method, void *state) {
    PyObject *capsule = PyCapsule_New(state, NULL, NULL);
    PyObject *function = capsule ? PyCFunction_New(method, capsule) : NULL;
    Py_XDECREF(capsule);
    return function;
}

static PyObject *read_slice(PyObject *capsule, PyObject *Py_UNUSED(nothing)) {
    const struct hp_argument *argument = PyCapsule_GetPointer(capsule, NULL);
    PyThreadState *waiting = PyEval_SaveThread();
    struct hp_str slice = argument->next(argument->stream);
    PyEval_RestoreThread(waiting);
    return PyBytes_FromStringAndSize(slice.at, (Py_ssize_t)slice.len);
}

static PyObject *as_single_object(struct hp_argument *argument) {
    static PyMethodDef reader = {"read", read_slice, METH_NOARGS, NULL};
    Py_ssize_t len = (Py_ssize_t)argument->bytes.len;
    switch (argument->type) {
    case INTEGER:
        return PyLong_FromUnsignedLongLong(argument->integer);
    case FLAG:
        return PyBool_FromLong(argument->integer != 0);
    case TEXT:
        return PyUnicode_DecodeUTF8(argument->bytes.at, len, "replace");
    case PATH:
        return PyUnicode_DecodeFSDefault(argument->copy);
    case STREAM:
        return hp_python_closure(&reader, argument);
    default:
        return PyBytes_FromStringAndSize(argument->bytes.at, len);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the caller nested its lists
static PyObject *take_object(struct hp_arguments *a, size_t *at) {
    struct hp_argument *argument = &a->list.at[(*at)++];
    if (argument->type != LIST)
        return as_single_object(argument);
    PyObject *list = PyList_New(0);
    while (list && *at < a->list.len && a->list.at[*at].type != END) {
        PyObject *item = take_object(a, at);
        if (!item || PyList_Append(list, item) != 0)
            Py_CLEAR(list);
        Py_XDECREF(item);
    }
    ++*at;
    return list;
}

PyObject *hp_arguments_dict(struct hp_arguments *a) {
    PyObject *dict = PyDict_New();
    for (size_t at = 0; dict && at < a->list.len;) {
        const char *name = a->list.at[at].name;
        PyObject *value = take_object(a, &at);
        if (!value || PyDict_SetItemString(dict, name, value) != 0)
            Py_CLEAR(dict);
        Py_XDECREF(value);
    }
    return dict;
}
