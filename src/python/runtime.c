#include "python/runtime.h"

#include "python/interpreter.h"
#include "python_build.h"

#include <dlfcn.h>
#include <pthread.h>

static PyStatus start_status;

const char *hp_python_version(void) {
    return Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION);
}

const char *hp_python_executable(void) {
    return HP_PYTHON_EXECUTABLE;
}

static PyStatus initialize(void) {
    PyPreConfig early;
    PyPreConfig_InitIsolatedConfig(&early);
    early.utf8_mode = 1;
#ifdef HP_SANITIZED
    early.allocator = PYMEM_ALLOCATOR_MALLOC; /* LeakSanitizer cannot see into pymalloc's arenas */
#endif
    PyStatus status = Py_PreInitialize(&early);
    if (PyStatus_Exception(status))
        return status;

    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.site_import = 0;
    config.write_bytecode = 0;
    /* Without these two, even isolated mode takes the standard library of any python3 on PATH. */
    status = PyConfig_SetBytesString(&config, &config.home, HP_PYTHON_HOME);
    if (!PyStatus_Exception(status))
        status = PyConfig_SetBytesString(&config, &config.executable, HP_PYTHON_EXECUTABLE);
    if (!PyStatus_Exception(status))
        status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    return status;
}

/* Extension modules look for the interpreter among the global symbols. It is not there when this
 * library is part of a shared object that was opened with RTLD_LOCAL. */
static void publish_symbols(void) {
    Dl_info interpreter;
    if (dladdr(Py_GetVersion(), &interpreter))
        dlopen(interpreter.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL | RTLD_NODELETE);
}

/* The interpreter is never finalised: that would only cost time on the way out. */
static void start(void) {
    if (Py_IsInitialized())
        return;
    publish_symbols();
    start_status = initialize();
    if (!PyStatus_Exception(start_status))
        PyEval_SaveThread();
}

void hp_python_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

bool hp_python_enter(PyGILState_STATE *lock, struct hp_error *err) {
    hp_python_start();
    if (PyStatus_Exception(start_status))
        return hp_fail(err, "cannot start the embedded Python in %s (%s); reinstall hotpickle",
                       HP_PYTHON_HOME, start_status.err_msg ? start_status.err_msg : "it exited");
    *lock = PyGILState_Ensure();
    return true;
}

bool hp_python_fail(struct hp_error *err) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *text = value ? PyObject_Str(value) : NULL;
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    const char *cause = bytes ? PyBytes_AS_STRING(bytes) : "no description";
    if (type == PyExc_MemoryError)
        hp_fail(err, "out of memory");
    else if (type == PyExc_ValueError || !type)
        hp_fail(err, "%s", cause);
    else
        hp_fail(err, "%s: %s", PyExceptionClass_Name(type), cause);
    PyErr_Clear();
    Py_XDECREF(bytes);
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return false;
}
