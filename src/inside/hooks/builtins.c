#include "inside/hooks/builtins.h"

#include "inside/hooks/counts.h"

#include <dlfcn.h>

enum { HAS_VECTORCALL = 1 << 11, MAX_ARGUMENTS = 32, TYPE_HASH = 15 * HP_WORD };

/* It takes from two to five words. The calling conventions of Linux and macOS let one pass on five,
 * whether or not they were all given. */
typedef PyObject *c_function(PyObject *self, void *a, void *b, void *c, void *d);

static struct builtin {
    c_function *original;
    struct hp_watch *watch;
    hp_address pointer; /* to the original, once */
    int flags;
} builtins[192];

static PyInterpreterState *main_interpreter;

static struct hp_call call_of(int flags, PyObject *self, void *a, void *b, void *c, void *d) {
    const Py_ssize_t count_bits = PY_SSIZE_T_MAX; /* a vectorcall has a flag in the highest */
    struct hp_call call = {.self = self};
    if (flags & HP_TAKES_CLASS)
        call.vector = b, call.count = (Py_ssize_t)c & count_bits, call.names = d;
    else if (flags & HP_FAST_CALL)
        call.vector = a, call.count = (Py_ssize_t)b & count_bits,
        call.names = flags & METH_KEYWORDS ? c : NULL;
    else if (flags & METH_VARARGS)
        call.tuple = a, call.keywords = flags & METH_KEYWORDS ? b : NULL;
    return call;
}

__attribute__((noinline)) static PyObject *
call_changed(const struct builtin *f, const struct hp_call *call, void *b, void *c) {
    PyObject *vector[MAX_ARGUMENTS];
    for (Py_ssize_t i = 0; i < PyTuple_Size(call->changed) && i < MAX_ARGUMENTS; i++)
        vector[i] = PyTuple_GetItem(call->changed, i);
    PyObject *result =
        f->original(call->self, call->tuple ? call->changed : (void *)vector, b, c, NULL);
    Py_DecRef(call->changed);
    return result;
}

__attribute__((noinline)) static PyObject *call_watched(const struct builtin *f, PyObject *self,
                                                        void *a, void *b, void *c, void *d) {
    if (PyInterpreterState_Get() != main_interpreter) /* our objects are not another one's to use */
        return f->original(self, a, b, c, d);
    struct hp_call call = call_of(f->flags, self, a, b, c, d);
    PyObject *only = a;
    if (f->flags & METH_O)
        call.vector = &only, call.count = 1;
    struct hp_progress progress[HP_HOOKS_PER_FUNCTION];
    size_t count = f->watch->count;
    if (!hp_call_starts(f->watch, &call, progress))
        return NULL;
    call.result = call.changed ? call_changed(f, &call, b, c) : f->original(self, a, b, c, d);
    while (count < f->watch->count) /* hooks were added meanwhile */
        progress[count++].active = false;
    if (f->watch->ends && !call.result) {
        hp_call_fails(f->watch, &call, progress);
    } else if (f->watch->ends && !hp_call_ends(f->watch, &call, progress)) {
        Py_DecRef(call.result);
        return NULL;
    }
    return call.result;
}

/* Every read and write of a file comes here, so that must cost next to nothing. */
static inline PyObject *call_builtin(const struct builtin *f, PyObject *self, void *a, void *b,
                                     void *c, void *d) {
    bool idle = f->watch->count == 1 && f->watch->hooks[0].action == &hp_moves && !hp_open_meters;
    return idle ? f->original(self, a, b, c, d) : call_watched(f, self, a, b, c, d);
}

// clang-format off
#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define SIXTY_FOUR(DO, n) EIGHT(DO, n##0) EIGHT(DO, n##1) EIGHT(DO, n##2) EIGHT(DO, n##3) \
                          EIGHT(DO, n##4) EIGHT(DO, n##5) EIGHT(DO, n##6) EIGHT(DO, n##7)
#define EACH_IN_OCTAL(DO) SIXTY_FOUR(DO, 00) SIXTY_FOUR(DO, 01) SIXTY_FOUR(DO, 02)
#define LIST_ENTRY(n) entry_##n,
#define DEFINE_ENTRY(n) \
    static PyObject *entry_##n(PyObject *self, void *a, void *b, void *c, void *d) { \
        return call_builtin(&builtins[n], self, a, b, c, d); \
    }
EACH_IN_OCTAL(DEFINE_ENTRY)
static c_function *const entries[] = {EACH_IN_OCTAL(LIST_ENTRY)};
// clang-format on

/* Cython's functions begin as Python's own do. Others, such as nanobind's, have only a vectorcall.
 */
static struct builtin locate(PyObject *function) {
    PyTypeObject *type = Py_TYPE(function);
    bool is_method = type == &PyMethodDescr_Type;
    if (is_method || PyType_IsSubtype(type, &PyCFunction_Type) ||
        hp_str_ends(hp_str(hp_pointer(hp_word_in(type, HP_TYPE_NAME))),
                    "cython_function_or_method")) {
        PyMethodDef *definition = hp_pointer(
            hp_word_in(function, is_method ? HP_DESCRIPTOR_DEFINITION : HP_BUILTIN_DEFINITION));
        return (struct builtin){.pointer = (hp_address)&definition->ml_meth,
                                .flags = definition->ml_flags};
    }
    hp_address offset = hp_word_in(type, HP_TYPE_VECTORCALL_OFFSET);
    bool has_own = PyType_GetFlags(type) & HAS_VECTORCALL && offset && !PyType_Check(function);
    return (struct builtin){.pointer = has_own ? (hp_address)function + offset : 0,
                            .flags = HP_FAST_CALL | METH_KEYWORDS};
}

static hashfunc usual_hash;

/* A built-in function's hash comes from its C function, and it may be in a set already. */
static Py_hash_t hash_as_before(PyObject *function) {
    struct {
        PyObject ob_base;
        PyMethodDef *definition;
        PyObject *self;
    } copy;
    memcpy(&copy, function, sizeof copy);
    PyMethodDef before = {.ml_meth = copy.definition->ml_meth};
    for (size_t i = 0; i < HP_COUNT(builtins) && builtins[i].watch; i++)
        if (builtins[i].pointer == (hp_address)&copy.definition->ml_meth)
            memcpy(&before.ml_meth, &builtins[i].original, sizeof before.ml_meth);
    copy.definition = &before;
    return usual_hash(&copy.ob_base);
}

static void keep_hashes(char *type) {
    hashfunc ours = hash_as_before;
    memcpy(&usual_hash, type + TYPE_HASH, sizeof usual_hash);
    memcpy(type + TYPE_HASH, &ours, sizeof ours);
}

struct hp_watch *hp_watch_builtin(PyObject *function) {
    if (!usual_hash)
        keep_hashes((char *)&PyCFunction_Type), keep_hashes(dlsym(RTLD_DEFAULT, "PyCMethod_Type"));
    struct builtin found = locate(function);
    main_interpreter = PyInterpreterState_Get();
    size_t i = 0;
    while (i < HP_COUNT(builtins) && builtins[i].watch && builtins[i].pointer != found.pointer)
        i++;
    if (!found.pointer || i == HP_COUNT(builtins) || !hp_field(found.pointer, 0))
        return NULL;
    if (!builtins[i].watch) {
        memcpy(&found.original, hp_pointer(found.pointer), sizeof found.original);
        found.watch = HP_NEW(struct hp_watch, 1);
        builtins[i] = found;
        if (!hp_poke(found.pointer, &entries[i], sizeof entries[i])) {
            free(found.watch);
            builtins[i].watch = NULL;
        }
        Py_IncRef(function);
    }
    return builtins[i].watch;
}
