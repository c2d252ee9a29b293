/* Starts the libpython that the program is linked with, and gives it the built-in scripts. */
#define HP_WHOLE_PYTHON_API
#include "python/runtime.h"

#include "base/asset.h"
#include "python/interpreter.h"
#include "python_build.h"

#include <dlfcn.h>
#include <marshal.h>
#include <pthread.h>

static PyStatus start_status;

const char *hp_python_version(void) {
    return Py_STRINGIFY(PY_MAJOR_VERSION) "." Py_STRINGIFY(PY_MINOR_VERSION);
}

const char *hp_python_executable(void) {
    return HP_PYTHON_EXECUTABLE;
}

void hp_python_move_to(const char *python) {
    (void)python;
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

static bool load_script(struct hp_str name, PyObject *loaded);

/* Scripts have no files, so those that a script imports must be in sys.modules before it runs. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the project's own imports
static bool load_imports(struct hp_str source, PyObject *loaded) {
    while (source.len) {
        struct hp_str line = hp_str_field(&source, '\n');
        if ((hp_str_skip(&line, "import " HP_SCRIPT_PREFIX) ||
             hp_str_skip(&line, "from " HP_SCRIPT_PREFIX)) &&
            !load_script(hp_str_word(&line), loaded))
            return false;
    }
    return true;
}

/* Adds the script's module to `loaded` only once it has run, so no thread sees half of it. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool load_script(struct hp_str name, PyObject *loaded) {
    char *module_name = hp_format(HP_SCRIPT_PREFIX "%.*s", HP_STR_ARG(name));
    char *path = hp_format("python/scripts/%.*s.py", HP_STR_ARG(name));
    bool ok = PyDict_GetItemString(loaded, module_name) != NULL;
    struct hp_str source = hp_asset(path), compiled = hp_bytecode(path);
    if (!ok && load_imports(source, loaded)) {
        PyObject *code = PyMarshal_ReadObjectFromString(compiled.at, (Py_ssize_t)compiled.len);
        PyObject *module = code ? PyImport_ExecCodeModule(module_name, code) : NULL;
        ok = module && PyDict_SetItemString(loaded, module_name, module) == 0;
        Py_XDECREF(module);
        Py_XDECREF(code);
    }
    free(path);
    free(module_name);
    return ok;
}

/* Python may hand its lock to another thread in the middle of loading, so loading has its own. */
PyObject *hp_python_script(const char *module_name) {
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    static PyObject *loaded;
    PyThreadState *waiting = PyEval_SaveThread();
    pthread_mutex_lock(&loading);
    PyEval_RestoreThread(waiting);
    loaded = loaded ? loaded : PyDict_New();
    bool ok = loaded && load_script(hp_str(module_name + strlen(HP_SCRIPT_PREFIX)), loaded);
    pthread_mutex_unlock(&loading);
    return ok ? PyMapping_GetItemString(loaded, module_name) : NULL;
}
