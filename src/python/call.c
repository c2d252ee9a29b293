#include "python/runtime.h"

#include "python/call.h"

static PyObject *find_function(const char *script, const char *function) {
    char *module_name = hp_format(HP_SCRIPT_PREFIX "%s", script);
    PyObject *module = hp_python_script(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, function) : NULL;
    Py_XDECREF(module);
    free(module_name);
    return found;
}

struct receiver {
    hp_take_reply *take;
    void *context;
    struct hp_error *err;
    bool refused;
};

static bool take_all(const struct receiver *to, struct hp_str encoded) {
    struct hp_reply r = {0};
    while (!r.mismatched && hp_next_reply(&encoded, &r))
        if (!to->take(to->context, &r, to->err))
            return false;
    return (!r.mismatched && !encoded.len) ||
           hp_fail(to->err, "a `%.*s` record has the wrong fields, which is a bug in hotpickle",
                   HP_STR_ARG(r.kind));
}

static PyObject *deliver(PyObject *capsule, PyObject *batch) {
    struct receiver *to = PyCapsule_GetPointer(capsule, NULL);
    char *bytes;
    Py_ssize_t len;
    if (PyBytes_AsStringAndSize(batch, &bytes, &len) != 0)
        return NULL;
    PyThreadState *waiting = PyEval_SaveThread();
    to->refused = to->refused || !take_all(to, (struct hp_str){bytes, (size_t)len});
    PyEval_RestoreThread(waiting);
    if (!to->refused)
        return hp_python_none();
    PyErr_SetNone(PyExc_BaseException);
    return NULL;
}

static bool run(const char *script, const char *function, struct hp_arguments *arguments,
                struct receiver *to) {
    static PyMethodDef method = {"deliver", deliver, METH_O, NULL};
    PyObject *runner = find_function("records", "run");
    PyObject *callable = runner ? find_function(script, function) : NULL;
    PyObject *closure = callable ? hp_python_closure(&method, to) : NULL;
    PyObject *dict = closure ? hp_arguments_dict(arguments) : NULL;
    PyObject *done =
        dict ? PyObject_CallFunctionObjArgs(runner, callable, closure, dict, NULL) : NULL;
    bool ok = done != NULL;
    if (to->refused)
        PyErr_Clear();
    else if (!ok)
        hp_python_fail(to->err);
    PyObject *owned[] = {done, dict, closure, callable, runner};
    for (size_t i = 0; i < HP_COUNT(owned); i++)
        Py_XDECREF(owned[i]);
    return ok;
}

bool hp_python_call(const char *script, const char *function, struct hp_arguments *arguments,
                    hp_take_reply *take, void *context, struct hp_error *err) {
    PyGILState_STATE lock;
    bool ok = hp_python_enter(&lock, err);
    if (ok) {
        ok = run(script, function, arguments, &(struct receiver){take, context, err, false});
        PyGILState_Release(lock);
    }
    hp_arguments_clear(arguments);
    return ok;
}
