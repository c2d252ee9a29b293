/* The extension module that the recorder's scripts load into the program. */
#include "record/sampler/api.h"
#include "record/sampler/context.h"
#include "record/sampler/ending.h"
#include "record/sampler/hooks.h"
#include "record/sampler/ledger.h"
#include "record/sampler/sites.h"
#include "record/sampler/system.h"
#include "record/sampler/threads.h"
#include "record/sampler/ticker.h"

#include <dlfcn.h>
#include <pthread.h>

#define FUNCTION(name)                                                                             \
    static PyObject *name(PyObject *module __attribute__((unused)),                                \
                          PyObject *arguments __attribute__((unused)))

/* None if those bytes cannot be read. */
FUNCTION(peek) {
    unsigned long address, size;
    char copy[HP_PAGE_BYTES];
    if (!PyArg_ParseTuple(arguments, "kk", &address, &size))
        return NULL;
    return size <= sizeof copy && hp_peek(address, copy, size)
               ? PyBytes_FromStringAndSize(copy, (Py_ssize_t)size)
               : hp_none();
}

/* The object that another one points to, at an offset that scripts/layout.py has found. */
FUNCTION(field) {
    PyObject *object;
    Py_ssize_t offset;
    if (!PyArg_ParseTuple(arguments, "On", &object, &offset))
        return NULL;
    PyObject *value = hp_pointer(hp_word_in(object, offset));
    return hp_new_reference(value ? value : Py_None);
}

FUNCTION(thread_state) {
    return PyLong_FromVoidPtr(PyThreadState_Get());
}

/* What sys.orig_argv is from 3.10. */
FUNCTION(original_arguments) {
    void (*get)(int *count, wchar_t ***words) = dlsym(RTLD_DEFAULT, "Py_GetArgcArgv");
    int count = 0;
    wchar_t **words = NULL;
    if (get)
        get(&count, &words);
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        PyObject *word = PyUnicode_FromWideChar(words[i], -1);
        if (!word) {
            Py_DecRef(list);
            return NULL;
        }
        PyList_SetItem(list, i, word);
    }
    return list;
}

static bool take_field(PyObject *fields, const char *name, intptr_t *value) {
    PyObject *number = PyMapping_GetItemString(fields, name);
    *value = number ? (intptr_t)PyLong_AsUnsignedLongMask(number) : -1;
    Py_DecRef(number);
    return !PyErr_Occurred();
}

/* The bytes from a symbol's start that the loader gives its name. */
static size_t size_of_symbol(const char *start) {
    enum { LARGEST = 1 << 22, PRECISION = 64 };
    size_t size = 0;
    Dl_info found;
    for (size_t step = LARGEST / 2; start && step >= PRECISION; step /= 2)
        if (dladdr(start + size + step, &found) && found.dli_saddr == start)
            size += step;
    return size;
}

static bool look_up_interpreter(void) {
    const char *runtime = dlsym(RTLD_DEFAULT, "_PyRuntime");
    hp_interpreter.runtime = (hp_address)runtime;
    hp_interpreter.runtime_bytes = size_of_symbol(runtime);
    hp_interpreter.state = PyInterpreterState_Get();
    hp_interpreter.first_thread = dlsym(RTLD_DEFAULT, "PyInterpreterState_ThreadHead");
    hp_layout.stack_effect = dlsym(RTLD_DEFAULT, "PyCompile_OpcodeStackEffectWithJump");
    return hp_interpreter.first_thread && hp_layout.stack_effect;
}

FUNCTION(set_layout) {
    PyObject *fields, *opcodes;
    if (!PyArg_ParseTuple(arguments, "OS", &fields, &opcodes))
        return NULL;
    if (PyBytes_Size(opcodes) != sizeof hp_layout.opcodes || !look_up_interpreter())
        return PyErr_Format(PyExc_LookupError, "the interpreter lacks a function");
    memcpy(hp_layout.opcodes, PyBytes_AsString(opcodes), sizeof hp_layout.opcodes);
#define TAKE(name) take_field(fields, #name, &hp_layout.name) &&
    return HP_LAYOUT_FIELDS(TAKE) true ? hp_none() : NULL;
}

FUNCTION(request_in_context) {
    return PyLong_FromUnsignedLong(hp_request_in_context((hp_address)arguments));
}

FUNCTION(begin) {
    const char *directory;
    if (!PyArg_ParseTuple(arguments, "y", &directory))
        return NULL;
    hp_interpreter.collecting = 0;
    if (!hp_ticker_begin(directory))
        return PyErr_SetFromErrno(PyExc_OSError);
    return hp_none();
}

FUNCTION(pause_sampling) {
    hp_ticker_pause();
    return hp_none();
}

FUNCTION(resume_sampling) {
    hp_ticker_resume();
    return hp_none();
}

/* For gc.callbacks. */
FUNCTION(on_collection) {
    PyObject *phase = PyTuple_GetItem(arguments, 0);
    if (!phase)
        return NULL;
    bool starts = PyUnicode_Check(phase) && PyUnicode_CompareWithASCIIString(phase, "start") == 0;
    hp_interpreter.collecting = starts ? (hp_address)pthread_self() : 0;
    return hp_none();
}

FUNCTION(begin_request) {
    const char *kind, *name;
    int final;
    unsigned outer;
    enum hp_request_kind known;
    if (!PyArg_ParseTuple(arguments, "sspI", &kind, &name, &final, &outer))
        return NULL;
    if (!hp_request_kind_named(hp_str(kind), &known))
        return PyErr_Format(PyExc_KeyError, "%s", kind);
    return PyLong_FromUnsignedLong(hp_request_begin(known, hp_str(name), final, outer));
}

FUNCTION(name_request) {
    const char *name;
    int final;
    unsigned token;
    if (!PyArg_ParseTuple(arguments, "Isp", &token, &name, &final))
        return NULL;
    hp_request_name(token, hp_str(name), final);
    return hp_none();
}

FUNCTION(end_request) {
    unsigned token;
    if (!PyArg_ParseTuple(arguments, "I", &token))
        return NULL;
    hp_request_end(token);
    return hp_none();
}

FUNCTION(await_in) {
    unsigned token;
    unsigned long coroutine;
    if (!PyArg_ParseTuple(arguments, "Ik", &token, &coroutine))
        return NULL;
    return PyLong_FromUnsignedLong(hp_request_await(token, coroutine));
}

FUNCTION(note_task) {
    hp_interpreter.tasks++;
    return hp_none();
}

FUNCTION(forget_tasks) {
    hp_interpreter.tasks = 0;
    return hp_none();
}

FUNCTION(current_place) {
    uint32_t place = hp_current_place();
    return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLong(place);
}

FUNCTION(place) {
    const char *name, *file;
    unsigned line;
    if (!PyArg_ParseTuple(arguments, "ssI", &name, &file, &line))
        return NULL;
    return PyLong_FromUnsignedLong(hp_ledger_place(hp_str(name), hp_str(file), line));
}

FUNCTION(count) {
    enum hp_operation operation;
    unsigned long long bytes;
    PyObject *payload, *subject;
    if (!PyArg_ParseTuple(arguments, "O&KOO", hp_parse_operation, &operation, &bytes, &payload,
                          &subject))
        return NULL;
    return hp_count_call(operation, bytes, payload, subject) ? hp_none() : NULL;
}

static PyObject *with_signal(PyObject *arguments, void (*act)(int number)) {
    int number;
    if (!PyArg_ParseTuple(arguments, "i", &number))
        return NULL;
    act(number);
    return hp_none();
}

FUNCTION(save_samples_on) {
    return with_signal(arguments, hp_save_samples_on);
}

FUNCTION(insist_on) {
    return with_signal(arguments, hp_insist_on);
}

FUNCTION(stop_insisting) {
    hp_stop_insisting();
    return hp_none();
}

static PyMethodDef functions[] = {
    {"peek", peek, METH_VARARGS, NULL},
    {"field", field, METH_VARARGS, NULL},
    {"thread_state", thread_state, METH_NOARGS, NULL},
    {"original_arguments", original_arguments, METH_NOARGS, NULL},
    {"set_layout", set_layout, METH_VARARGS, NULL},
    {"request_in_context", request_in_context, METH_O, NULL},
    {"begin", begin, METH_VARARGS, NULL},
    {"pause", pause_sampling, METH_NOARGS, NULL},
    {"resume", resume_sampling, METH_NOARGS, NULL},
    {"on_collection", on_collection, METH_VARARGS, NULL},
    {"begin_request", begin_request, METH_VARARGS, NULL},
    {"name_request", name_request, METH_VARARGS, NULL},
    {"end_request", end_request, METH_VARARGS, NULL},
    {"await_in", await_in, METH_VARARGS, NULL},
    {"note_task", note_task, METH_VARARGS, NULL},
    {"forget_tasks", forget_tasks, METH_NOARGS, NULL},
    {"begin_counting", hp_begin_counting, METH_VARARGS, NULL},
    {"current_place", current_place, METH_NOARGS, NULL},
    {"place", place, METH_VARARGS, NULL},
    {"count", count, METH_VARARGS, NULL},
    {"watch", hp_watch, METH_VARARGS, NULL},
    {"watch_and_count", hp_watch_and_count, METH_VARARGS, NULL},
    {"watch_and_pause", hp_watch_and_pause, METH_O, NULL},
    {"save_samples_on", save_samples_on, METH_VARARGS, NULL},
    {"insist_on", insist_on, METH_VARARGS, NULL},
    {"stop_insisting", stop_insisting, METH_NOARGS, NULL},
    {0},
};

static void after_fork_in_parent(void) {
    hp_ledger_after_fork(false);
}

static void after_fork_in_child(void) {
    hp_system_begin();
    hp_ledger_after_fork(true);
}

PyMODINIT_FUNC PyInit_hotpickle_native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hotpickle_native",
                                     .m_size = -1, .m_methods = functions};
    hp_system_begin();
    pthread_atfork(hp_ledger_before_fork, after_fork_in_parent, after_fork_in_child);
    return hp_hooks_begin() ? PyModule_Create(&definition) : NULL;
}
