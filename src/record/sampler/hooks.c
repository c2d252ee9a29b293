#include "record/sampler/hooks.h"

#include "record/sampler/peek.h"
#include "record/sampler/sites.h"
#include "record/sampler/ticker.h"

#include <dlfcn.h>
#include <structmember.h>

/* Flags of a built-in function that the stable ABI of 3.9 has no names for. */
enum { FAST_CALL = 0x80, TAKES_CLASS = 0x200 };

enum { MAX_ARGUMENTS = 12 };

enum purpose { CALL_SCRIPTS, COUNT, PAUSE };

/* Where a counted call has its bytes. scripts/payloads.py has the same list. */
enum payload { NO_PAYLOAD, IN_RESULT, IN_ARGUMENT, OUTERMOST_ONLY };

struct hook {
    enum purpose purpose;
    PyObject *before, *after;
    enum hp_operation operation;
    enum payload payload;
};

/* Borrowed. */
struct arguments {
    PyObject *at[MAX_ARGUMENTS];
    Py_ssize_t len;
};

/* Between the two halves of a hook. */
struct progress {
    PyObject *state;
    bool active;
    pid_t process;
};

/* The frame whose query is running: sqlite3's Connection.execute may call Cursor.execute. */
static __thread hp_address querying_for;

static void add_argument(struct arguments *a, PyObject *value) {
    if (value && a->len < MAX_ARGUMENTS)
        a->at[a->len++] = value;
}

static void add_all(struct arguments *a, PyObject *tuple, PyObject *keywords) {
    PyObject *value;
    for (Py_ssize_t i = 0, count = PyTuple_Size(tuple); i < count; i++)
        add_argument(a, PyTuple_GetItem(tuple, i));
    for (Py_ssize_t i = 0; keywords && PyDict_Next(keywords, &i, NULL, &value);)
        add_argument(a, value);
}

static bool call_before(const struct hook *hook, const struct arguments *a, struct progress *p) {
    if (hook->before == Py_None) {
        p->state = hp_none();
        return p->active = true;
    }
    PyObject *tuple = PyTuple_New(a->len);
    for (Py_ssize_t i = 0; tuple && i < a->len; i++)
        PyTuple_SetItem(tuple, i, hp_new_reference(a->at[i]));
    p->state = tuple ? PyObject_CallObject(hook->before, tuple) : NULL;
    p->active = p->state && p->state != Py_None;
    Py_DecRef(tuple);
    return p->state || hp_forgive_error();
}

/* False if the call must not be made, because a signal's handler raised an exception. */
static bool enter(const struct hook *hook, const struct arguments *a, struct progress *p) {
    *p = (struct progress){0};
    if (hook->purpose == CALL_SCRIPTS)
        return call_before(hook, a, p);
    if (hook->purpose == PAUSE) {
        hp_ticker_pause();
        p->process = getpid();
        return true;
    }
    /* deepcopy passes its memo to itself. */
    p->active = hook->payload != OUTERMOST_ONLY || a->len < 2 || a->at[1] == Py_None;
    return true;
}

static PyObject *call_after(const struct hook *hook, PyObject *state, PyObject *result) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyObject *other =
        PyObject_CallFunctionObjArgs(hook->after, state, result ? result : Py_None, NULL);
    if (other ? other != Py_None && result : !hp_forgive_error()) {
        Py_DecRef(type), Py_DecRef(error), Py_DecRef(traceback), Py_DecRef(result);
        return other;
    }
    Py_DecRef(other);
    PyErr_Restore(type, error, traceback);
    return result;
}

static PyObject *count(const struct hook *hook, const struct arguments *a, PyObject *result) {
    PyObject *first = a->len ? a->at[0] : Py_None;
    bool reads = hook->payload == IN_ARGUMENT;
    PyObject *payload = reads ? first : hook->payload == IN_RESULT ? result : Py_None;
    if (hp_count_call(hook->operation, hp_payload_bytes(payload), payload, reads ? result : first))
        return result;
    Py_DecRef(result);
    return NULL;
}

static PyObject *leave(const struct hook *hook, const struct arguments *a, struct progress *p,
                       PyObject *result) {
    if (hook->purpose == PAUSE && p->process == getpid()) /* a forked child has begun anew */
        hp_ticker_resume();
    if (hook->purpose == COUNT && p->active && result)
        return count(hook, a, result);
    if (hook->purpose == CALL_SCRIPTS && p->active && hook->after != Py_None)
        result = call_after(hook, p->state, result);
    Py_DecRef(p->state);
    return result;
}

/* Built-in functions. Their C functions take from two to five words; the calling conventions of
 * Linux and macOS let one pass on five, whether or not they were all given. */

typedef PyObject *c_function(PyObject *self, void *a, void *b, void *c, void *d);

static struct builtin {
    struct hook hook;
    PyMethodDef *definition;
    c_function *original;
    bool is_method;
} builtins[32];

static PyInterpreterState *main_interpreter;

static void add_vector(struct arguments *a, PyObject *const *values, Py_ssize_t count,
                       PyObject *names) {
    count += names ? PyTuple_Size(names) : 0;
    for (Py_ssize_t i = 0; i < count; i++)
        add_argument(a, values[i]);
}

static PyObject *call_builtin(const struct builtin *f, PyObject *self, void *a, void *b, void *c,
                              void *d) {
    if (PyInterpreterState_Get() != main_interpreter) /* our objects are not another one's to use */
        return f->original(self, a, b, c, d);
    int flags = f->definition->ml_flags;
    struct arguments arguments = {{self}, f->is_method};
    if (flags & TAKES_CLASS)
        add_vector(&arguments, b, (Py_ssize_t)c, d);
    else if (flags & FAST_CALL)
        add_vector(&arguments, a, (Py_ssize_t)b, flags & METH_KEYWORDS ? c : NULL);
    else if (flags & METH_VARARGS)
        add_all(&arguments, a, flags & METH_KEYWORDS ? b : NULL);
    else if (flags & METH_O)
        add_argument(&arguments, a);
    struct progress progress;
    if (!enter(&f->hook, &arguments, &progress))
        return NULL;
    if (f->hook.purpose != COUNT || f->hook.operation != HP_QUERY)
        return leave(&f->hook, &arguments, &progress, f->original(self, a, b, c, d));
    hp_address outer = querying_for;
    querying_for = hp_current_frame();
    progress.active = querying_for != outer;
    PyObject *result = f->original(self, a, b, c, d);
    querying_for = 0;
    return leave(&f->hook, &arguments, &progress, result);
}

#define EIGHT(DO, n) DO(n, 0) DO(n, 1) DO(n, 2) DO(n, 3) DO(n, 4) DO(n, 5) DO(n, 6) DO(n, 7)
#define EACH_BUILTIN(DO) EIGHT(DO, 0) EIGHT(DO, 1) EIGHT(DO, 2) EIGHT(DO, 3)
#define DEFINE_ENTRY(high, low)                                                                    \
    static PyObject *entry_##high##low(PyObject *self, void *a, void *b, void *c, void *d) {       \
        return call_builtin(&builtins[(high)*8 + (low)], self, a, b, c, d);                        \
    }
#define LIST_ENTRY(high, low) entry_##high##low,

EACH_BUILTIN(DEFINE_ENTRY)

static void watch_builtin(PyObject *function, bool is_method, struct hook hook) {
    static c_function *const entries[] = {EACH_BUILTIN(LIST_ENTRY)};
    PyMethodDef *definition = hp_pointer(
        hp_word_in(function, is_method ? HP_DESCRIPTOR_DEFINITION : HP_BUILTIN_DEFINITION));
    for (size_t i = 0; i < HP_COUNT(builtins) && builtins[i].definition != definition; i++) {
        if (builtins[i].definition)
            continue;
        builtins[i] = (struct builtin){
            hook, definition, (c_function *)(void (*)(void))definition->ml_meth, is_method};
        hp_poke((hp_address)&definition->ml_meth, &entries[i], sizeof entries[i]);
        return;
    }
}

/* Python functions. */

struct stand_in {
    PyObject ob_base;
    PyObject *function, *weak_references;
    struct hook hook;
};

static PyObject *stand_in_type, *method_type;

static PyObject *function_of(PyObject *self) {
    return ((struct stand_in *)self)->function;
}

static PyObject *call_stand_in(PyObject *self, PyObject *tuple, PyObject *keywords) {
    const struct hook *hook = &((struct stand_in *)self)->hook;
    struct arguments arguments = {0};
    struct progress progress;
    add_all(&arguments, tuple, keywords);
    if (!enter(hook, &arguments, &progress))
        return NULL;
    return leave(hook, &arguments, &progress, PyObject_Call(function_of(self), tuple, keywords));
}

static PyObject *bind(PyObject *self, PyObject *object, PyObject *type) {
    (void)type;
    return object && object != Py_None
               ? PyObject_CallFunctionObjArgs(method_type, self, object, NULL)
               : hp_new_reference(self);
}

/* It is pickled and copied by its name, as a function is. */
static PyObject *reduce(PyObject *self, PyObject *unused) {
    (void)unused;
    return PyObject_GetAttrString(function_of(self), "__qualname__");
}

static PyObject *get_attribute(PyObject *self, PyObject *name) {
    static const char *const own[] = {"__reduce_ex__", "__call__", "__get__"};
    for (size_t i = 0; i < HP_COUNT(own); i++)
        if (PyUnicode_CompareWithASCIIString(name, own[i]) == 0)
            return PyObject_GenericGetAttr(self, name);
    return PyObject_GetAttr(function_of(self), name);
}

static int set_attribute(PyObject *self, PyObject *name, PyObject *value) {
    return PyObject_SetAttr(function_of(self), name, value);
}

static PyObject *represent(PyObject *self) {
    return PyObject_Repr(function_of(self));
}

static void release(PyObject *self) {
    struct stand_in *s = (struct stand_in *)self;
    if (s->weak_references)
        PyObject_ClearWeakRefs(self);
    Py_DecRef(s->function), Py_DecRef(s->hook.before), Py_DecRef(s->hook.after);
    PyObject_Free(self);
}

bool hp_hooks_begin(void) {
    static PyMethodDef methods[] = {{"__reduce_ex__", reduce, METH_O, NULL}, {0}};
    static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET,
                                     offsetof(struct stand_in, weak_references), READONLY, NULL},
                                    {0}};
    static PyType_Slot slots[] = {
        {Py_tp_call, call_stand_in},     {Py_tp_descr_get, bind},  {Py_tp_getattro, get_attribute},
        {Py_tp_setattro, set_attribute}, {Py_tp_repr, represent},  {Py_tp_methods, methods},
        {Py_tp_members, members},        {Py_tp_dealloc, release}, {0}};
    static PyType_Spec spec = {"hotpickle.function", sizeof(struct stand_in), 0, Py_TPFLAGS_DEFAULT,
                               slots};
    main_interpreter = PyInterpreterState_Get();
    stand_in_type = PyType_FromSpec(&spec);
    method_type = dlsym(RTLD_DEFAULT, "PyMethod_Type");
    return stand_in_type && method_type;
}

static PyObject *watch(PyObject *function, struct hook hook) {
    Py_IncRef(hook.before), Py_IncRef(hook.after);
    bool is_method = Py_TYPE(function) == &PyMethodDescr_Type;
    if (is_method || PyType_IsSubtype(Py_TYPE(function), &PyCFunction_Type)) {
        watch_builtin(function, is_method, hook);
        return hp_new_reference(function);
    }
    struct stand_in *s = (struct stand_in *)PyType_GenericAlloc((PyTypeObject *)stand_in_type, 0);
    if (s) {
        s->function = hp_new_reference(function);
        s->hook = hook;
    }
    return (PyObject *)s;
}

PyObject *hp_watch(PyObject *module, PyObject *arguments) {
    PyObject *function;
    struct hook hook = {.purpose = CALL_SCRIPTS};
    (void)module;
    return PyArg_ParseTuple(arguments, "OOO", &function, &hook.before, &hook.after)
               ? watch(function, hook)
               : NULL;
}

PyObject *hp_watch_and_count(PyObject *module, PyObject *arguments) {
    PyObject *function;
    struct hook hook = {.purpose = COUNT};
    (void)module;
    return PyArg_ParseTuple(arguments, "OO&i", &function, hp_parse_operation, &hook.operation,
                            &hook.payload)
               ? watch(function, hook)
               : NULL;
}

PyObject *hp_watch_and_pause(PyObject *module, PyObject *function) {
    (void)module;
    return watch(function, (struct hook){.purpose = PAUSE});
}
