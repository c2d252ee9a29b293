/* The whole command as an extension module, in the place of python/embedded.c and cli/main.c.
 * Its scripts are files beside it, so each Python keeps bytecode of its own. */
#include "python/runtime.h"

#include "base/process.h"
#include "cli/run.h"
#include "python/call.h"
#include "python/interpreter.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

static struct {
    const char *version, *executable;
    HP_VEC(char *) argv;
} host;

const char *hp_python_version(void) {
    return host.version;
}

const char *hp_python_executable(void) {
    return host.executable;
}

void hp_python_start(void) {
}

bool hp_python_enter(PyGILState_STATE *lock, struct hp_error *err) {
    (void)err;
    *lock = PyGILState_Ensure();
    return true;
}

PyObject *hp_python_script(const char *module_name) {
    return PyImport_ImportModule(module_name);
}

static bool start_afresh(void *context, struct hp_reply *r, struct hp_error *err) {
    (void)context;
    char *python = hp_str_copy(hp_reply_text(r));
    setenv("HOTPICKLE_PYTHON", python, 1);
    free(python);
    execv(host.argv.at[0], host.argv.at);
    return hp_fail(err, "%s", strerror(errno));
}

/* What is wrong with a Python that cannot be moved to is said by whoever then uses it. */
void hp_python_move_to(const char *python) {
    struct hp_arguments arguments = {0};
    hp_pass_path(&arguments, "python", python);
    hp_python_call("environment", "offer_other_version", &arguments, start_afresh, NULL,
                   &(struct hp_error){0});
}

static void undo_python_set_up(void) {
    (void)setlocale(LC_ALL, "C");
    if (signal(SIGINT, SIG_DFL) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}

/* It never returns: finalising the interpreter would only cost time. */
static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *words;
    if (!PyArg_ParseTuple(arguments, "syO!", &host.version, &host.executable, &PyList_Type, &words))
        return NULL;
    int count = (int)PyList_Size(words);
    for (int i = 0; i < count; i++)
        HP_PUSH(host.argv, PyBytes_AsString(PyList_GetItem(words, i)));
    HP_PUSH(host.argv, NULL);
    if (PyErr_Occurred())
        return NULL;
    hp_set_command_path(host.argv.at[0]);
    undo_python_set_up();
    PyEval_SaveThread();
    exit(cli_run(count, host.argv.at));
}

PyMODINIT_FUNC PyInit_hotpickle_core(void) {
    static PyMethodDef methods[] = {{"run", run, METH_VARARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hotpickle_core",
                                     .m_size = -1, .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
    if (module)
        PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    return module;
}
