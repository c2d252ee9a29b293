#include "python/runtime.h"

#include "python/stats.h"

struct conversion {
    struct hp_stats_table *table;
    struct hp_map key_index; /* by object: most keys recur as callers */
};

/* A path that was not UTF-8 holds lone surrogates, which marshal wrote as they are. */
static bool take_text(struct hp_stats_table *table, PyObject *object, struct hp_str *text) {
    PyObject *bytes = PyUnicode_AsEncodedString(object, "utf-8", "surrogatepass");
    if (!bytes)
        return false;
    struct hp_str encoded = {PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
    *text = hp_keep(&table->strings, encoded);
    Py_DECREF(bytes);
    return true;
}

static double number_at(PyObject *tuple, Py_ssize_t index) {
    return PyFloat_AsDouble(PyTuple_GetItem(tuple, index));
}

static bool add_entry(struct conversion *c, PyObject *key, PyObject *value) {
    uint32_t *index = hp_map_at(&c->key_index, (uintptr_t)key);
    if (*index == HP_NONE) {
        struct hp_stats_key taken = {.line = hp_stats_line(number_at(key, 1))};
        if (PyErr_Occurred() || !take_text(c->table, PyTuple_GetItem(key, 0), &taken.file) ||
            !take_text(c->table, PyTuple_GetItem(key, 2), &taken.name))
            return false;
        *index = (uint32_t)c->table->keys.len;
        HP_PUSH(c->table->keys, taken);
    }
    struct hp_stats_entry entry = {*index, 0, {0, 0}, NAN, NAN};
    if (PyTuple_Check(value)) {
        entry.counts[0] = number_at(value, 0);
        entry.counts[1] = number_at(value, 1);
        entry.own_seconds = number_at(value, 2);
        entry.cumulative_seconds = number_at(value, 3);
    } else {
        entry.counts[0] = entry.counts[1] = PyFloat_AsDouble(value);
    }
    HP_PUSH(c->table->entries, entry);
    return !PyErr_Occurred();
}

static bool add_row(struct conversion *c, PyObject *key, PyObject *row) {
    if (PyTuple_Size(key) == 1)
        return c->table->sampled = true;
    size_t at = c->table->entries.len;
    PyObject *callers = PyTuple_GetItem(row, 4), *caller, *figures;
    if (!callers || !add_entry(c, key, row))
        return false;
    for (Py_ssize_t next = 0; PyDict_Next(callers, &next, &caller, &figures);)
        if (!add_entry(c, caller, figures))
            return false;
    c->table->entries.at[at].callers = (uint32_t)(c->table->entries.len - at - 1);
    return true;
}

static PyObject *call(const char *module_name, const char *name, PyObject *argument) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *result = function ? PyObject_CallFunctionObjArgs(function, argument, NULL) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(module);
    return result;
}

/* The collector would scan the new objects again and again, and find nothing. */
static PyObject *unmarshal(struct hp_str bytes) {
    enum { READ_ONLY = 0x100 }; /* PyBUF_READ, which the limited headers lack before 3.11 */
    PyObject *was_enabled = call("gc", "isenabled", NULL);
    PyObject *disabled = was_enabled ? call("gc", "disable", NULL) : NULL;
    PyObject *view =
        disabled ? PyMemoryView_FromMemory((char *)bytes.at, (Py_ssize_t)bytes.len, READ_ONLY)
                 : NULL;
    PyObject *loaded = view ? call("marshal", "loads", view) : NULL;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *enabled = was_enabled == Py_True ? call("gc", "enable", NULL) : NULL;
    PyErr_Restore(type, value, traceback);
    PyObject *owned[] = {enabled, view, disabled, was_enabled};
    for (size_t i = 0; i < HP_COUNT(owned); i++)
        Py_XDECREF(owned[i]);
    return loaded;
}

bool hp_python_load_stats(struct hp_str marshalled, struct hp_stats_table *table,
                          struct hp_error *err) {
    PyGILState_STATE lock;
    if (!hp_python_enter(&lock, err))
        return false;
    struct conversion c = {.table = table};
    PyObject *stats = unmarshal(marshalled);
    PyObject *key, *row;
    bool ok = stats != NULL;
    for (Py_ssize_t next = 0; ok && PyDict_Next(stats, &next, &key, &row);)
        ok = add_row(&c, key, row);
    if (!ok)
        hp_python_fail(err);
    Py_XDECREF(stats);
    PyGILState_Release(lock);
    hp_map_free(&c.key_index);
    return ok;
}
