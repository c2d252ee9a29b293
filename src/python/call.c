/* Runs the scripts that are built into the program. */
#include "python/runtime.h"

#include "base/asset.h"
#include "python/call.h"

#include <marshal.h>
#include <pthread.h>

#define MODULE_PREFIX "hotpickle_"

static bool load_script(struct hp_str name, PyObject *loaded);

/* Scripts have no files, so those that a script imports must be in sys.modules before it runs. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the project's own imports
static bool load_imports(struct hp_str source, PyObject *loaded) {
    while (source.len) {
        struct hp_str line = hp_str_field(&source, '\n');
        if ((hp_str_skip(&line, "import " MODULE_PREFIX) ||
             hp_str_skip(&line, "from " MODULE_PREFIX)) &&
            !load_script(hp_str_word(&line), loaded))
            return false;
    }
    return true;
}

/* Adds the script's module to `loaded` only once it has run, so no thread sees half of it. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool load_script(struct hp_str name, PyObject *loaded) {
    char *module_name = hp_format(MODULE_PREFIX "%.*s", HP_STR_ARG(name));
    char *path = hp_format("python/scripts/%.*s.py", HP_STR_ARG(name));
    char *compiled_path = hp_format("%sc", path);
    bool ok = PyDict_GetItemString(loaded, module_name) != NULL;
    struct hp_str source = hp_asset(path), compiled = hp_asset(compiled_path);
    if (!ok && load_imports(source, loaded)) {
        PyObject *code = PyMarshal_ReadObjectFromString(compiled.at, (Py_ssize_t)compiled.len);
        PyObject *module = code ? PyImport_ExecCodeModule(module_name, code) : NULL;
        ok = module && PyDict_SetItemString(loaded, module_name, module) == 0;
        Py_XDECREF(module);
        Py_XDECREF(code);
    }
    free(compiled_path);
    free(path);
    free(module_name);
    return ok;
}

/* Python may hand its lock to another thread in the middle of loading, so loading has its own. */
static PyObject *find_function(const char *script, const char *function) {
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    static PyObject *loaded;
    PyThreadState *waiting = PyEval_SaveThread();
    pthread_mutex_lock(&loading);
    PyEval_RestoreThread(waiting);
    loaded = loaded ? loaded : PyDict_New();
    bool ok = loaded && load_script(hp_str(script), loaded);
    pthread_mutex_unlock(&loading);
    if (!ok)
        return NULL;
    char *module_name = hp_format(MODULE_PREFIX "%s", script);
    PyObject *found = PyObject_GetAttrString(PyDict_GetItemString(loaded, module_name), function);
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
        Py_RETURN_NONE;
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
