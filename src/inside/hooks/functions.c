#include "inside/hooks/functions.h"

#include "base/map.h"
#include "inside/recovery.h"

struct open_call {
    const struct hp_watch *watch;
    size_t count; /* of the hooks that it had then */
    struct hp_progress progress[HP_HOOKS_PER_FUNCTION];
};

static struct {
    HP_VEC(struct hp_watch *) watches;
    struct hp_map by_code;
    HP_VEC(struct open_call) calls;
    hp_ids unused;
    struct hp_map by_frame;
    PyObject *guard_type;
} all;

struct hp_watch *hp_watch_of_code(hp_address code) {
    uint32_t id = hp_map_get(&all.by_code, code);
    return id == HP_NONE ? NULL : all.watches.at[id];
}

struct hp_watch *hp_watch_code(PyObject *code) {
    if (!hp_watch_of_code((hp_address)code)) {
        HP_PUSH(all.watches, HP_NEW(struct hp_watch, 1));
        *hp_map_at(&all.by_code, (hp_address)code) = (uint32_t)all.watches.len - 1;
        Py_IncRef(code);
    }
    return hp_watch_of_code((hp_address)code);
}

/* Most functions have one or two hooks. */
static inline void copy_call(struct open_call *to, const struct open_call *from) {
    to->watch = from->watch, to->count = from->count;
    for (size_t i = 0; i < HP_HOOKS_PER_FUNCTION && i < from->count; i++)
        to->progress[i] = from->progress[i];
}

/* Leaves `call`, which may be NULL, as it is if none was open in that frame. */
static void close_call(hp_address frame, struct open_call *call) {
    uint32_t id = hp_map_get(&all.by_frame, frame);
    if (id == HP_NONE)
        return;
    if (call)
        copy_call(call, &all.calls.at[id]);
    all.unused.at[all.unused.len++] = id;
    hp_map_remove(&all.by_frame, frame);
}

static void make_room(void *unused) {
    (void)unused;
    if (all.by_frame.len * 2 >= all.by_frame.cap)
        hp_map_grow(&all.by_frame);
    HP_RESERVE(all.unused, all.calls.len + 1);
    HP_PUSH(all.calls, {.watch = NULL});
    all.unused.at[all.unused.len++] = (uint32_t)all.calls.len - 1;
}

/* A generator can be closed unheard, and its frame be another call's later. */
static bool start(const struct hp_watch *watch, hp_address frame) {
    struct open_call call;
    call.watch = watch, call.count = watch->count;
    if (!hp_call_starts(watch, &(struct hp_call){.frame = frame}, call.progress))
        return false;
    if (!watch->keeps_progress)
        return true;
    close_call(frame, NULL);
    if ((all.unused.len && all.by_frame.len * 2 < all.by_frame.cap) || hp_try(make_room, NULL)) {
        uint32_t id = *hp_map_at(&all.by_frame, frame) = all.unused.at[--all.unused.len];
        copy_call(&all.calls.at[id], &call);
    }
    return true;
}

/* `result` is NULL if it fails. */
static bool end(const struct hp_watch *watch, hp_address frame, PyObject *result) {
    struct open_call call;
    call.watch = NULL;
    if (watch->keeps_progress)
        close_call(frame, &call);
    for (size_t i = call.watch == watch ? call.count : 0; i < watch->count; i++)
        call.progress[i] = (struct hp_progress){0}; /* it began before it had this hook */
    return hp_call_ends(watch, &(struct hp_call){.frame = frame, .result = result}, call.progress);
}

PyObject *hp_on_start(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    const struct hp_watch *watch = hp_watch_of_code((hp_address)arguments[0]);
    (void)module, (void)count;
    return !watch || start(watch, hp_current_frame()) ? hp_none() : NULL;
}

PyObject *hp_on_return(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    const struct hp_watch *watch = hp_watch_of_code((hp_address)arguments[0]);
    (void)module, (void)count;
    return !watch || end(watch, hp_current_frame(), arguments[2]) ? hp_none() : NULL;
}

PyObject *hp_on_unwind(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    const struct hp_watch *watch = hp_watch_of_code((hp_address)arguments[0]);
    (void)module, (void)count;
    return !watch || !watch->ends || end(watch, hp_current_frame(), NULL) ? hp_none() : NULL;
}

struct guard {
    PyObject ob_base;
    const struct hp_watch *watch; /* NULL once the call has ended */
    hp_address frame;
};

static PyObject *take_guard(PyObject *probe) {
    struct guard *guard = (struct guard *)PyType_GenericAlloc(Py_TYPE(probe), 0);
    hp_address frame = hp_current_frame();
    const struct hp_watch *watch = guard ? hp_watch_of_code(hp_code_of(frame)) : NULL;
    if (watch && watch->starts && !start(watch, frame)) {
        Py_DecRef(&guard->ob_base);
        return NULL;
    }
    if (watch && watch->ends)
        guard->watch = watch, guard->frame = frame;
    return (PyObject *)guard;
}

static PyObject *pass_result(PyObject *self, PyObject *result) {
    struct guard *guard = (struct guard *)self;
    const struct hp_watch *watch = guard->watch;
    guard->watch = NULL;
    return !watch || end(watch, guard->frame, result) ? hp_new_reference(result) : NULL;
}

/* A frame that is not the current one is being torn down, and its variables cannot be read. */
static void drop_guard(PyObject *self) {
    struct guard *guard = (struct guard *)self;
    if (guard->watch && guard->frame == hp_current_frame()) {
        PyObject *type, *error, *traceback;
        PyErr_Fetch(&type, &error, &traceback);
        if (end(guard->watch, guard->frame, NULL))
            PyErr_Restore(type, error, traceback);
        else
            Py_DecRef(type), Py_DecRef(error), Py_DecRef(traceback);
    }
    Py_DecRef((PyObject *)Py_TYPE(self));
    PyObject_Free(self);
}

PyObject *hp_new_probe(void) {
    static PyType_Slot slots[] = {{Py_tp_iter, take_guard},
                                  {Py_tp_iternext, PyObject_SelfIter}, /* never called */
                                  {Py_mp_subscript, pass_result},
                                  {Py_tp_dealloc, drop_guard},
                                  {0}};
    static PyType_Spec spec = {"hotpickle.probe", sizeof(struct guard), 0, Py_TPFLAGS_DEFAULT,
                               slots};
    all.guard_type = all.guard_type ?: PyType_FromSpec(&spec);
    return all.guard_type ? PyType_GenericAlloc((PyTypeObject *)all.guard_type, 0) : NULL;
}
