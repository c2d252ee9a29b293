#include "inside/hooks/hook.h"

#include "inside/ledger/names.h"
#include "inside/recovery.h"
#include "inside/sampler/code.h"
#include "model/requests.h"

bool hp_hooks_on;

struct addition {
    struct hp_hook *hook;
    PyObject *left, *right, *values;
};

static bool counts(const struct hp_hook *hook) {
    return hp_str_starts(hp_str(hook->action->name), "count");
}

/* The sum says that the operation is being counted, even if no call comes. */
static void complete_hook(void *context) {
    const struct addition *a = context;
    a->hook->left = hp_value_from(a->left);
    a->hook->right = hp_value_from(a->right);
    for (Py_ssize_t i = 0; i < PyTuple_Size(a->values) && i < HP_HOOK_VALUES; i++)
        a->hook->values[i] = hp_value_from(PyTuple_GetItem(a->values, i));
    hp_lock();
    a->hook->operation = hp_operation_for(hp_str(a->hook->word));
    if (counts(a->hook) && !hp_is_standard_operation(hp_str(a->hook->word)))
        hp_sums_add(&hp_ledger.sums,
                    (struct hp_sum){.topic = HP_CALLS, .operation = a->hook->operation});
    hp_unlock();
}

bool hp_watch_add(struct hp_watch *watch, PyObject *description,
                  const struct hp_action *const *actions) {
    struct hp_hook hook = {0};
    struct addition a = {.hook = &hook};
    const char *action;
    int flag, at_end, negated;
    if (!PyArg_ParseTuple(description, "sssppO!(O!O!p)", &action, &hook.name, &hook.word, &flag,
                          &at_end, &PyTuple_Type, &a.values, &PyTuple_Type, &a.left, &PyTuple_Type,
                          &a.right, &negated))
        return false;
    while (*actions && strcmp((*actions)->name, action) != 0)
        actions++;
    hook.action = *actions;
    if (!*actions || watch->count == HP_HOOKS_PER_FUNCTION || !hp_try(complete_hook, &a) ||
        hook.operation >= HP_MAX_OPERATIONS)
        return PyErr_Format(PyExc_LookupError, "no room for another hook") != NULL;
    Py_IncRef(description);
    hp_kind_named(hook.word, &hook.kind);
    hook.flag = flag, hook.negated = negated;
    hook.condition = PyTuple_GetItem(description, PyTuple_Size(description) - 1);
    hook.start = at_end && !hook.action->end ? NULL : hook.action->start;
    hook.end = hook.start ? hook.action->end : hook.action->end ?: hook.action->start;
    watch->hooks[watch->count++] = hook;
    watch->starts = watch->starts || hook.start;
    watch->ends = watch->ends || hook.end;
    watch->keeps_progress = watch->keeps_progress || (hook.start && hook.end);
    return true;
}

struct failure {
    const struct hp_hook *hook;
    const char *what;
};

static void note_failure(void *context) {
    static struct hp_map noted;
    const struct failure *f = context;
    uint32_t *seen = hp_map_at(&noted, (hp_address)f->hook);
    if (*seen != HP_NONE)
        return;
    *seen = 1;
    char *reason = hp_format("the hook %s %s", f->hook->name, f->what);
    hp_lock();
    hp_ledger_miss(counts(f->hook) ? f->hook->word : "*", hp_str(reason));
    hp_unlock();
    free(reason);
}

void hp_hook_failed(const struct hp_hook *hook, const char *what) {
    hp_try(note_failure, &(struct failure){hook, what});
}

static PyObject *replaced_by_attribute(PyObject *object, const char *name) {
    PyObject *value = object ? PyObject_GetAttrString(object, name) : NULL;
    Py_DecRef(object);
    return value;
}

static bool is_in_our_code(PyObject *traceback) {
    PyObject *frame = PyObject_GetAttrString(traceback, "tb_frame");
    PyObject *file = replaced_by_attribute(replaced_by_attribute(frame, "f_code"), "co_filename");
    bool ours = file && hp_str_is(hp_text_of(file), HP_OWN_FILE);
    Py_DecRef(file);
    return ours;
}

/* Python runs a signal's handler in whatever code it is in, ours too. What that raises has the
 * handler's frame, or is no plain error. It goes on to the program, without our frames. */
static bool forgive_error(const struct hp_hook *hook) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    while (traceback && traceback != Py_None && is_in_our_code(traceback))
        traceback = replaced_by_attribute(traceback, "tb_next");
    PyErr_Clear();
    bool has_frames = traceback && traceback != Py_None;
    if (has_frames || !PyErr_GivenExceptionMatches(type, PyExc_Exception) ||
        PyType_GetFlags((PyTypeObject *)type) & Py_TPFLAGS_HEAPTYPE) {
        hp_hook_failed(hook, "was interrupted");
        PyException_SetTraceback(error, has_frames ? traceback : Py_None);
        PyErr_Restore(type, error, has_frames ? hp_new_reference(traceback) : NULL);
    } else {
        char what[128];
        snprintf(what, sizeof what, "failed with %s",
                 (const char *)hp_pointer(hp_word_in(type, HP_TYPE_NAME)));
        hp_hook_failed(hook, what);
        Py_DecRef(type), Py_DecRef(error);
    }
    Py_DecRef(traceback);
    return !PyErr_Occurred();
}

static bool condition_holds(const struct hp_hook *hook, const struct hp_call *call) {
    PyObject *left = hp_value_in(&hook->left, call), *right = hp_value_in(&hook->right, call);
    bool holds = left && (!hook->right.count || left == right ||
                          (right && PyUnicode_Check(left) && PyUnicode_Check(right) &&
                           PyUnicode_Compare(left, right) == 0));
    Py_DecRef(left), Py_DecRef(right);
    return holds != hook->negated;
}

/* `held` is the last condition that did. */
static inline bool applies(const struct hp_hook *hook, const struct hp_call *call,
                           const void **held) {
    if (!hook->action->own && (!hp_hooks_on || hp_stopped))
        return false;
    if (hook->left.count && hook->condition != *held && !condition_holds(hook, call))
        return false;
    *held = hook->condition;
    return true;
}

struct attempt {
    hp_step *step;
    const struct hp_hook *hook;
    struct hp_call *call;
    struct hp_progress *progress;
};

static void make_attempt(void *context) {
    const struct attempt *a = context;
    a->step(a->hook, a->call, a->progress);
}

static inline bool take(hp_step *step, const struct hp_hook *hook, struct hp_call *call,
                        struct hp_progress *progress) {
    if (hook->action->quick)
        step(hook, call, progress);
    else
        hp_try(make_attempt, &(struct attempt){step, hook, call, progress});
    return !PyErr_Occurred() || forgive_error(hook);
}

bool hp_call_starts(const struct hp_watch *watch, struct hp_call *call,
                    struct hp_progress *progress) {
    bool ok = true;
    const void *held = NULL;
    for (size_t i = 0; i < watch->count; i++) {
        const struct hp_hook *hook = &watch->hooks[i];
        progress[i] = (struct hp_progress){0};
        if (ok && hook->start && applies(hook, call, &held))
            ok = take(hook->start, hook, call, &progress[i]);
    }
    if (!ok)
        hp_call_fails(watch, call, progress);
    return ok;
}

/* The last to start ends first. */
static inline bool end_hooks(const struct hp_watch *watch, size_t *left, struct hp_call *call,
                             struct hp_progress *progress) {
    for (const void *held = NULL; *left;) {
        const struct hp_hook *hook = &watch->hooks[--*left];
        if (hook->end && (hook->start ? progress[*left].active : applies(hook, call, &held)) &&
            !take(hook->end, hook, call, &progress[*left]))
            return false;
    }
    return true;
}

static void end_despite_error(const struct hp_watch *watch, size_t left, struct hp_call *call,
                              struct hp_progress *progress) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    while (!end_hooks(watch, &left, call, progress)) {
        Py_DecRef(type), Py_DecRef(error), Py_DecRef(traceback);
        PyErr_Fetch(&type, &error, &traceback);
    }
    PyErr_Restore(type, error, traceback);
}

bool hp_call_ends(const struct hp_watch *watch, struct hp_call *call,
                  struct hp_progress *progress) {
    size_t left = watch->count;
    if (end_hooks(watch, &left, call, progress))
        return true;
    end_despite_error(watch, left, call, progress);
    return false;
}

void hp_call_fails(const struct hp_watch *watch, struct hp_call *call,
                   struct hp_progress *progress) {
    end_despite_error(watch, watch->count, call, progress);
}
