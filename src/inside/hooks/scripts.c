#include "inside/hooks/scripts.h"

/* How a thread's state begins in 3.9 and 3.10. Once 3.9 has raised a RecursionError it expects the
 * stack to unwind, and aborts if it grows instead; so one of ours must leave no mark. */
struct old_thread {
    void *links[4];
    int depth;
    char overflowed;
    int checks, tracing;
};

PyObject *hp_call_script(PyObject *function, PyObject *arguments) {
    PyThreadState *thread = PyThreadState_Get();
    struct old_thread *old = (struct old_thread *)thread;
    bool is_old = !hp_python.enter_tracing;
    char overflowed = 0;
    if (is_old)
        old->tracing++, overflowed = old->overflowed;
    else
        hp_python.enter_tracing(thread);
    PyObject *answer = arguments ? PyObject_CallObject(function, arguments) : NULL;
    if (is_old)
        old->tracing--, old->overflowed = overflowed;
    else
        hp_python.leave_tracing(thread);
    Py_DecRef(arguments);
    return answer;
}

static void tell(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    PyObject *function = hp_value_in(&hook->values[0], call);
    PyObject *value = hp_value_in(&hook->values[1], call);
    if (value && (hook->start || call->result))
        Py_DecRef(hp_call_script(function, PyTuple_Pack(1, value)));
    Py_DecRef(value), Py_DecRef(function);
}

/* NULL for None too. */
static PyObject *call_with_arguments(const struct hp_hook *hook, const struct hp_call *call) {
    PyObject *function = hp_value_in(&hook->values[0], call);
    if (!function)
        return hp_new_reference(Py_True);
    PyObject *first = Py_BuildValue(hook->flag ? "(O)" : "()", call->self);
    PyObject *rest = first ? hp_arguments_of(call) : NULL;
    PyObject *answer = hp_call_script(function, rest ? PySequence_Concat(first, rest) : NULL);
    Py_DecRef(rest), Py_DecRef(first), Py_DecRef(function);
    if (answer == Py_None)
        Py_DecRef(answer);
    return answer == Py_None ? NULL : answer;
}

static void call_before(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    p->address = (hp_address)call_with_arguments(hook, call);
    p->active = p->address != 0;
}

static void call_after(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    PyObject *function = hp_value_in(&hook->values[1], call), *state = hp_pointer(p->address);
    PyObject *other =
        function ? hp_call_script(function, PyTuple_Pack(2, state, call->result ?: Py_None)) : NULL;
    bool replaces = other && other != Py_None && call->result;
    Py_DecRef(replaces ? call->result : other), Py_DecRef(state), Py_DecRef(function);
    if (replaces)
        call->result = other;
}

static void change(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    call->changed = call->changed ?: call_with_arguments(hook, call);
}

const struct hp_action hp_tells = {"tell", tell, .own = true, .quick = true};
const struct hp_action hp_around = {"around", call_before, call_after, .own = true, .quick = true};
const struct hp_action hp_changes_arguments = {"change", change, .own = true, .quick = true};
