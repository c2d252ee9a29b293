#include "record/sampler/sites.h"

#include "base/map.h"
#include "record/sampler/code.h"

#include <dlfcn.h>

/* Whose a file is. scripts/payloads.py has the same list. */
enum owner { LIBRARY, USER, WORKER_START };

enum { MAX_KEPT_OBJECTS = 10000 };

/* The keys are addresses of objects, which are kept alive so that no other can take their place. */
static struct {
    PyObject *owner_of, *origin_of, *keep, *kept_alive;
    int (*get_variable)(PyObject *variable, PyObject *otherwise, PyObject **value);
    struct hp_map owners, places, largest;
} sites;

bool hp_forgive_error(void) {
    PyObject *const ours[] = {PyExc_AttributeError, PyExc_TypeError,      PyExc_LookupError,
                              PyExc_ValueError,     PyExc_RecursionError, PyExc_NameError};
    for (size_t i = 0; i < HP_COUNT(ours); i++)
        if (PyErr_Occurred() && PyErr_ExceptionMatches(ours[i]))
            PyErr_Clear();
    return !PyErr_Occurred();
}

PyObject *hp_begin_counting(PyObject *module, PyObject *arguments) {
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OOO", &sites.owner_of, &sites.origin_of, &sites.keep))
        return NULL;
    Py_IncRef(arguments);
    sites.get_variable = dlsym(RTLD_DEFAULT, "PyContextVar_Get");
    sites.kept_alive = PyList_New(0);
    return sites.kept_alive ? hp_none() : NULL;
}

static void remember(struct hp_map *map, uint64_t key, hp_address object, uint32_t value) {
    if (PyList_Size(sites.kept_alive) >= MAX_KEPT_OBJECTS) {
        hp_map_free(&sites.owners);
        hp_map_free(&sites.places);
        PyList_SetSlice(sites.kept_alive, 0, PY_SSIZE_T_MAX, NULL);
    }
    if (PyList_Append(sites.kept_alive, hp_pointer(object)) == 0)
        *hp_map_at(map, key) = value;
}

static enum owner owner_of(hp_address file) {
    uint32_t owner = hp_map_get(&sites.owners, file);
    if (owner != HP_NONE)
        return (enum owner)owner;
    PyObject *answer = PyObject_CallFunctionObjArgs(sites.owner_of, hp_pointer(file), NULL);
    if (!answer)
        return WORKER_START; /* which ends the search */
    owner = (uint32_t)PyLong_AsLong(answer);
    Py_DecRef(answer);
    remember(&sites.owners, file, file, owner);
    return (enum owner)owner;
}

hp_address hp_current_frame(void) {
    hp_address frame = hp_word_in(PyThreadState_Get(), hp_layout.thread_frame);
    return hp_layout.cframe_frame < 0 ? frame
                                      : hp_word_in(hp_pointer(frame), hp_layout.cframe_frame);
}

static hp_address caller_of(hp_address frame) {
    return hp_word_in(hp_pointer(frame), hp_layout.frame_back);
}

/* 0 for a frame that the interpreter puts in for itself. */
static hp_address code_of(hp_address frame) {
    hp_address code = hp_word_in(hp_pointer(frame), hp_layout.frame_code) & ~(hp_address)3;
    return code == (hp_address)hp_layout.none ? 0 : code;
}

static hp_address file_of(hp_address code) {
    return hp_word_in(hp_pointer(code), hp_layout.code_file);
}

/* A comprehension goes by the name of the function that it is written in. */
static uint32_t describe(hp_address frame, intptr_t position) {
    struct hp_code code, around = {0};
    if (!hp_code_read(code_of(frame), &code))
        return 0;
    const struct hp_code *named = &code;
    for (hp_address up = caller_of(frame);
         up && hp_glob("<*comp>|<genexpr>", hp_buffer_str(&named->name)); up = caller_of(up)) {
        if (!code_of(up) || file_of(code_of(up)) != code.head.file)
            continue;
        hp_code_clear(&around);
        named = hp_code_read(code_of(up), &around) ? &around : &code;
    }
    uint32_t place = hp_ledger_place(hp_buffer_str(&named->name), hp_buffer_str(&code.file),
                                     hp_code_line(&code, position));
    hp_code_clear(&around);
    hp_code_clear(&code);
    return place;
}

static uint32_t place_of(hp_address frame) {
    hp_address code = code_of(frame);
    intptr_t position = hp_code_position(code, hp_pointer(frame));
    uint64_t key = hp_mix(code, HP_ODD_BITS) + (uint64_t)position;
    uint32_t place = hp_map_get(&sites.places, key);
    if (place == HP_NONE)
        remember(&sites.places, key, code, place = describe(frame, position));
    return place;
}

uint32_t hp_current_place(void) {
    for (hp_address frame = hp_current_frame(); frame; frame = caller_of(frame)) {
        enum owner owner = code_of(frame) ? owner_of(file_of(code_of(frame))) : LIBRARY;
        if (owner != LIBRARY)
            return owner == USER ? place_of(frame) : 0;
    }
    return 0;
}

static uint32_t current_token(void) {
    PyObject *value = NULL;
    sites.get_variable(hp_pointer((hp_address)hp_layout.request_variable), NULL, &value);
    uint32_t token = value ? (uint32_t)PyLong_AsLong(value) : 0;
    Py_DecRef(value);
    return token;
}

uint64_t hp_payload_bytes(PyObject *payload) {
    PyTypeObject *type = Py_TYPE(payload);
    bool plain = type == &PyBytes_Type || type == &PyUnicode_Type || type == &PyByteArray_Type ||
                 type == &PyMemoryView_Type;
    Py_ssize_t size = plain ? PyObject_Size(payload) : 0;
    if (size < 0)
        PyErr_Clear();
    return size > 0 ? (uint64_t)size : 0;
}

static void keep_if_largest(enum hp_operation operation, uint32_t place, uint64_t bytes,
                            PyObject *payload) {
    uint32_t *largest = hp_map_at(&sites.largest, hp_pair(operation, place));
    if (bytes >= HP_NONE || (*largest != HP_NONE && bytes <= *largest))
        return;
    *largest = (uint32_t)bytes;
    PyObject *file =
        PyObject_CallFunction(sites.keep, "sIO", hp_operation_name(operation), place, payload);
    if (file && PyBytes_Check(file))
        hp_ledger_keep(operation, place, bytes, hp_str(PyBytes_AsString(file)));
    Py_DecRef(file);
}

bool hp_count_call(enum hp_operation operation, uint64_t bytes, PyObject *payload,
                   PyObject *subject) {
    unsigned place = hp_current_place(), token = current_token();
    if (!place && operation != HP_QUERY && !PyErr_Occurred()) {
        PyObject *origin = PyObject_CallFunctionObjArgs(sites.origin_of, subject, NULL);
        if (origin && origin != Py_None)
            PyArg_ParseTuple(origin, "II", &place, &token);
        Py_DecRef(origin);
    }
    hp_ledger_count(token, operation, place, bytes);
    if (sites.keep != Py_None && (operation == HP_PICKLE || operation == HP_UNPICKLE) && bytes &&
        payload != Py_None && !PyErr_Occurred())
        keep_if_largest(operation, place, bytes, payload);
    return !PyErr_Occurred() || hp_forgive_error();
}

int hp_parse_operation(PyObject *name, void *operation) {
    for (enum hp_operation each = 0; each < HP_OPERATION_COUNT; each++) {
        if (PyUnicode_CompareWithASCIIString(name, hp_operation_name(each)) == 0) {
            *(enum hp_operation *)operation = each;
            return 1;
        }
    }
    PyErr_SetObject(PyExc_KeyError, name);
    return 0;
}
