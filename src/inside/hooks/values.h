/* Finds the values that a hook names in a call, such as `scope['method']`. None of the program's
 * code runs for that, nor any other Python code, so no signal handler can either. */
#ifndef HP_INSIDE_HOOKS_VALUES_H
#define HP_INSIDE_HOOKS_VALUES_H

#include "inside/hooks/frames.h"

/* One call of a watched function. All is borrowed. */
struct hp_call {
    hp_address frame; /* its own if it is a Python function, else 0 */
    PyObject *result; /* NULL until it has returned, and if it fails */

    /* A built-in function has its arguments in a tuple and a dictionary, or else in a vector, with
     * the values of `names` at its end. */
    PyObject *self, *tuple, *keywords, *names;
    PyObject *const *vector;
    Py_ssize_t count;
    PyObject *changed; /* owned: a tuple of the arguments that it is to get instead */
};

/* The first of several paths that leads to anything but None. Zeroed leads nowhere. */
struct hp_value {
    struct hp_path *paths;
    size_t count;
};

/* From what scripts/hooks.py makes of the text. That must stay alive. Allocates. */
struct hp_value hp_value_from(PyObject *paths);

/* Both give a new reference, or NULL with no exception. */
PyObject *hp_path_in(const struct hp_value *value, size_t index, const struct hp_call *call);
PyObject *hp_value_in(const struct hp_value *value, const struct hp_call *call);

/* For telling objects apart; it may be gone already. 0 if there is none. */
hp_address hp_address_in(const struct hp_value *value, const struct hp_call *call);

/* An attribute that is stored, and not computed by Python code. As above. */
PyObject *hp_stored_attribute(PyObject *object, PyObject *name);

/* A built-in function's arguments, with the values of keywords last. NULL with an exception. */
PyObject *hp_arguments_of(const struct hp_call *call);

/* Borrows the UTF-8 of a str, or the bytes of a bytes; anything else is empty. */
struct hp_str hp_text_of(PyObject *object);

#endif
