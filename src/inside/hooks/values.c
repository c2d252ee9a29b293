#include "inside/hooks/values.h"

/* scripts/hooks.py has the same list. */
enum root { RESULT, SELF, POSITION, KEYWORD, LOCAL, LITERAL };

enum { MAX_STEPS = 8 };

struct hp_path {
    enum root root;
    PyObject *name; /* or the literal */
    Py_ssize_t number, step_count;
    struct step {
        PyObject *key;
        Py_ssize_t index; /* of a sequence, if the key is a number; else -1 */
        bool is_attribute;
    } steps[MAX_STEPS];
};

static Py_ssize_t number_of(PyObject *object) {
    return PyLong_Check(object) ? PyLong_AsSsize_t(object) : -1;
}

/* A path is its root, what the root needs, and then pairs of a flag and a key. */
struct hp_value hp_value_from(PyObject *paths) {
    struct hp_value value = {.count = (size_t)PyTuple_Size(paths)};
    value.paths = HP_NEW(struct hp_path, value.count);
    for (size_t i = 0; i < value.count; i++) {
        PyObject *words = PyTuple_GetItem(paths, (Py_ssize_t)i);
        struct hp_path *path = &value.paths[i];
        path->root = (enum root)number_of(PyTuple_GetItem(words, 0));
        path->number = number_of(path->name = PyTuple_GetItem(words, 1));
        for (Py_ssize_t at = 2; at < PyTuple_Size(words) && path->step_count < MAX_STEPS; at += 2) {
            PyObject *key = PyTuple_GetItem(words, at + 1);
            path->steps[path->step_count++] =
                (struct step){key, number_of(key), PyTuple_GetItem(words, at) == Py_True};
        }
    }
    return value;
}

static PyObject *item_at(PyObject *sequence, Py_ssize_t index) {
    if (PyTuple_Check(sequence))
        return index < PyTuple_Size(sequence) ? PyTuple_GetItem(sequence, index) : NULL;
    return PyList_Check(sequence) && index < PyList_Size(sequence) ? PyList_GetItem(sequence, index)
                                                                   : NULL;
}

static PyObject *keyword_in(const struct hp_call *call, PyObject *name) {
    for (Py_ssize_t i = 0; call->names && i < PyTuple_Size(call->names); i++)
        if (PyUnicode_Compare(PyTuple_GetItem(call->names, i), name) == 0)
            return call->vector[call->count + i];
    return call->keywords ? PyDict_GetItem(call->keywords, name) : NULL;
}

static inline PyObject *root_in(const struct hp_path *path, const struct hp_call *call) {
    switch (path->root) {
    case RESULT:
        return call->result;
    case SELF:
        return call->self;
    case POSITION:
        return call->tuple                  ? item_at(call->tuple, path->number)
               : path->number < call->count ? call->vector[path->number]
                                            : NULL;
    case KEYWORD:
        return keyword_in(call, path->name);
    case LITERAL:
        return path->name;
    default:
        break;
    }
    hp_address local =
        hp_reference_in(call->frame, hp_layout.frame_locals + path->number * HP_WORD);
    bool is_cell = local && hp_field(local, HP_OBJECT_TYPE) == (hp_address)hp_layout.cell_type;
    return hp_pointer(is_cell ? hp_field(local, HP_OBJECT_BODY) : local);
}

static bool may_run_python(PyTypeObject *descriptor) {
    return hp_python.look_up_in_type(descriptor, hp_python.get) &&
           (PyType_GetFlags(descriptor) & Py_TPFLAGS_HEAPTYPE ||
            hp_glob("property|classmethod",
                    hp_str(hp_pointer(hp_word_in(descriptor, HP_TYPE_NAME)))));
}

PyObject *hp_stored_attribute(PyObject *object, PyObject *name) {
    PyObject *in_type = hp_python.look_up_in_type(Py_TYPE(object), name);
    if (in_type && may_run_python(Py_TYPE(in_type)))
        return NULL;
    PyObject *value = PyObject_GenericGetAttr(object, name);
    if (!value)
        PyErr_Clear();
    return value;
}

static PyObject *take_step(PyObject *from, const struct step *step) {
    if (step->is_attribute)
        return hp_stored_attribute(from, step->key);
    return hp_new_reference(PyDict_Check(from) ? PyDict_GetItem(from, step->key)
                            : step->index >= 0 ? item_at(from, step->index)
                                               : NULL);
}

PyObject *hp_path_in(const struct hp_value *value, size_t index, const struct hp_call *call) {
    const struct hp_path *path = &value->paths[index];
    PyObject *found = root_in(path, call);
    if (!found || found == Py_None)
        return NULL;
    Py_IncRef(found);
    for (Py_ssize_t i = 0; found && i < path->step_count; i++) {
        PyObject *next = take_step(found, &path->steps[i]);
        Py_DecRef(found);
        if ((found = next) == Py_None) {
            Py_DecRef(found);
            return NULL;
        }
    }
    return found;
}

PyObject *hp_value_in(const struct hp_value *value, const struct hp_call *call) {
    PyObject *found = NULL;
    for (size_t i = 0; !found && i < value->count; i++)
        found = hp_path_in(value, i, call);
    return found;
}

hp_address hp_address_in(const struct hp_value *value, const struct hp_call *call) {
    PyObject *found =
        value->count && !value->paths->step_count ? root_in(value->paths, call) : NULL;
    if (!found || found == Py_None)
        Py_DecRef(found = hp_value_in(value, call));
    return (hp_address)found;
}

PyObject *hp_arguments_of(const struct hp_call *call) {
    if (call->tuple)
        return hp_new_reference(call->tuple);
    Py_ssize_t count = call->count + (call->names ? PyTuple_Size(call->names) : 0);
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, hp_new_reference(call->vector[i]));
    return tuple;
}

struct hp_str hp_text_of(PyObject *object) {
    Py_ssize_t len = 0;
    char *bytes = NULL;
    const char *text = object && PyUnicode_Check(object) ? hp_python.utf8_of(object, &len) : NULL;
    if (object && PyBytes_Check(object) && PyBytes_AsStringAndSize(object, &bytes, &len) == 0)
        text = bytes;
    if (!text && object && PyUnicode_Check(object)) { /* it has half a surrogate pair */
        PyErr_Clear();
        return hp_str("?");
    }
    return text ? (struct hp_str){text, (size_t)len} : hp_str("");
}
