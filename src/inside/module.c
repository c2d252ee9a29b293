/* The extension module that the recorder's scripts load into the program. */
#include "inside/hooks/awaits.h"
#include "inside/hooks/builtins.h"
#include "inside/hooks/counts.h"
#include "inside/hooks/functions.h"
#include "inside/hooks/handover.h"
#include "inside/hooks/places.h"
#include "inside/hooks/requests.h"
#include "inside/hooks/scripts.h"
#include "inside/ledger/output.h"
#include "inside/process.h"
#include "inside/recovery.h"
#include "inside/sampler/context.h"
#include "inside/sampler/ending.h"
#include "inside/sampler/threads.h"
#include "inside/sampler/ticker.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>

#define FUNCTION(name)                                                                             \
    static PyObject *name(PyObject *module __attribute__((unused)),                                \
                          PyObject *arguments __attribute__((unused)))

/* For one that allocates. Once the recorder has stopped, it does nothing and gives None. */
#define TRIED(name)                                                                                \
    static PyObject *try_##name(PyObject *module, PyObject *arguments) {                           \
        struct attempt a = {name, module, arguments, NULL};                                        \
        return hp_try(make_attempt, &a) || a.result || PyErr_Occurred() ? a.result : hp_none();    \
    }

struct attempt {
    PyCFunction function;
    PyObject *module, *arguments, *result;
};

static void make_attempt(void *context) {
    struct attempt *a = context;
    a->result = a->function(a->module, a->arguments);
}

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

/* follow_greenlets(getcurrent, two offsets of the layout, the main thread's greenlet or None) */
FUNCTION(follow_greenlets) {
    PyObject *main;
    if (!PyArg_ParseTuple(arguments, "OnnO", &hp_current_greenlet, &hp_layout.greenlet_state,
                          &hp_layout.greenlet_frame, &main))
        return NULL;
    Py_IncRef(hp_current_greenlet);
    if (main != Py_None)
        hp_ledger.main.greenlet = (hp_address)main;
    return hp_none();
}

/* begin(directory, whole); see hp_process_begin. */
FUNCTION(begin) {
    const char *directory;
    int whole;
    if (!PyArg_ParseTuple(arguments, "yp", &directory, &whole))
        return NULL;
    return hp_process_begin(directory, whole) ? hp_none() : PyErr_SetFromErrno(PyExc_OSError);
}

FUNCTION(output_path) {
    return PyBytes_FromString(hp_output_path() ?: "");
}

FUNCTION(begin_in_children) {
    hp_process_begin_in_children(hp_text_of(arguments).at);
    return hp_none();
}

FUNCTION(follow_fork) {
    hp_process_follow_fork();
    return hp_none();
}

FUNCTION(open_high) {
    int descriptor = hp_open_high(hp_text_of(arguments).at, O_CREAT);
    return descriptor < 0 ? PyErr_SetFromErrno(PyExc_OSError) : PyLong_FromLong(descriptor);
}

/* pause(whether the process is about to end) */
FUNCTION(pause_sampling) {
    hp_ticker_pause(arguments == Py_True);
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

FUNCTION(set_hooks_on) {
    hp_hooks_on = arguments == Py_True;
    return hp_none();
}

FUNCTION(set_app) {
    hp_set_app(arguments);
    return hp_none();
}

FUNCTION(keep_payloads) {
    hp_keep_payloads(arguments);
    return hp_none();
}

/* watch(a code object or a built-in function, a hook) says whether its calls' starts and ends must
 * be heard. */
FUNCTION(watch) {
    static const struct hp_action *const actions[] = {&hp_counts,
                                                      &hp_counts_outermost,
                                                      &hp_counts_file,
                                                      &hp_moves,
                                                      &hp_hands_over,
                                                      &hp_takes,
                                                      &hp_fetches,
                                                      &hp_receives,
                                                      &hp_decodes,
                                                      &hp_is_request,
                                                      &hp_gives_route,
                                                      &hp_gives_prefix,
                                                      &hp_asks_router,
                                                      &hp_gives_body,
                                                      &hp_resumes_body,
                                                      &hp_closes_body,
                                                      &hp_rests_here,
                                                      &hp_awaits,
                                                      &hp_runs_loop,
                                                      &hp_starts_task,
                                                      &hp_tells,
                                                      &hp_around,
                                                      &hp_changes_arguments,
                                                      &hp_pauses,
                                                      &hp_spawns,
                                                      NULL};
    PyObject *target, *hook;
    if (!PyArg_ParseTuple(arguments, "OO", &target, &hook))
        return NULL;
    bool is_code = (hp_address)Py_TYPE(target) == (hp_address)hp_layout.code_type;
    struct hp_watch *w = is_code ? hp_watch_code(target) : hp_watch_builtin(target);
    if (!w)
        return PyErr_Format(PyExc_LookupError, "it is of a kind that cannot be watched");
    if (!hp_watch_add(w, hook, actions))
        return NULL;
    if (is_code && w->hooks[w->count - 1].action == &hp_counts)
        hp_note_counted(target, w->hooks[w->count - 1].operation);
    return Py_BuildValue("ii", w->starts, w->ends);
}

FUNCTION(new_probe) {
    return hp_new_probe();
}

/* miss(operation, reason) */
FUNCTION(miss) {
    const char *operation;
    PyObject *reason;
    if (!PyArg_ParseTuple(arguments, "sO", &operation, &reason))
        return NULL;
    struct hp_str text = hp_text_of(reason);
    hp_lock();
    hp_ledger_miss(operation, text);
    hp_unlock();
    return hp_none();
}

/* begin_request(kind, name) gives its token and its label, or None. */
FUNCTION(begin_request) {
    const char *word;
    PyObject *name;
    enum hp_kind kind;
    if (!PyArg_ParseTuple(arguments, "sO", &word, &name))
        return NULL;
    uint32_t token =
        hp_hooks_on && hp_kind_named(word, &kind) ? hp_begin_named(kind, hp_text_of(name)) : 0;
    hp_rest_in_task(token);
    if (PyErr_Occurred())
        return NULL;
    return hp_request_of(token) ? Py_BuildValue("II", token, hp_request_of(token)->label)
                                : hp_none();
}

FUNCTION(end_request) {
    hp_end_request((uint32_t)PyLong_AsUnsignedLongMask(arguments));
    return PyErr_Occurred() ? NULL : hp_none();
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

// clang-format off
TRIED(set_app) TRIED(watch) TRIED(miss) TRIED(begin_request) TRIED(end_request)
// clang-format on

#define FAST(function) (PyCFunction)(void (*)(void))(function), HP_FAST_CALL

    static PyMethodDef functions[] = {
        {"peek", peek, METH_VARARGS, NULL},
        {"thread_state", thread_state, METH_NOARGS, NULL},
        {"original_arguments", original_arguments, METH_NOARGS, NULL},
        {"set_layout", set_layout, METH_VARARGS, NULL},
        {"request_in_context", request_in_context, METH_O, NULL},
        {"follow_greenlets", follow_greenlets, METH_VARARGS, NULL},
        {"begin", begin, METH_VARARGS, NULL},
        {"output_path", output_path, METH_NOARGS, NULL},
        {"begin_in_children", begin_in_children, METH_O, NULL},
        {"follow_fork", follow_fork, METH_NOARGS, NULL},
        {"open_high", open_high, METH_O, NULL},
        {"pause", pause_sampling, METH_O, NULL},
        {"resume", resume_sampling, METH_NOARGS, NULL},
        {"on_collection", on_collection, METH_VARARGS, NULL},
        {"set_hooks_on", set_hooks_on, METH_O, NULL},
        {"set_app", try_set_app, METH_O, NULL},
        {"keep_payloads", keep_payloads, METH_O, NULL},
        {"watch", try_watch, METH_VARARGS, NULL},
        {"new_probe", new_probe, METH_NOARGS, NULL},
        {"on_start", FAST(hp_on_start), NULL},
        {"on_return", FAST(hp_on_return), NULL},
        {"on_unwind", FAST(hp_on_unwind), NULL},
        {"miss", try_miss, METH_VARARGS, NULL},
        {"begin_request", try_begin_request, METH_VARARGS, NULL},
        {"end_request", try_end_request, METH_O, NULL},
        {"save_samples_on", save_samples_on, METH_VARARGS, NULL},
        {"insist_on", insist_on, METH_VARARGS, NULL},
        {"stop_insisting", stop_insisting, METH_NOARGS, NULL},
        {0},
};

PyMODINIT_FUNC PyInit_hotpickle_native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hotpickle_native",
                                     .m_size = -1, .m_methods = functions};
    if (!hp_recovery_begin() || !hp_workers_begin())
        return PyErr_Format(PyExc_ImportError, "the process has no room for more thread keys");
    hp_process_prepare();
    return hp_python_begin() ? PyModule_Create(&definition) : NULL;
}
