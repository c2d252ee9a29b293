/* The actions that call the recorder's own scripts. Rule files cannot ask for them. */
#ifndef HP_INSIDE_HOOKS_SCRIPTS_H
#define HP_INSIDE_HOOKS_SCRIPTS_H

#include "inside/hooks/hook.h"

/* Calls a function of a script, unseen by the program's debugger or profiler. Takes the tuple,
 * which is NULL after an error. */
PyObject *hp_call_script(PyObject *function, PyObject *arguments);

/* Calls the first value with the second, unless that is missing. */
extern const struct hp_action hp_tells;

/* The others are for built-in functions, whose arguments come with the values of keywords last.
 *
 * before(*arguments) gets a method's object first, with the flag. Unless it returns None,
 * after(what it returned, the result or None) follows, and anything but None from that replaces the
 * result. Either may be None. */
extern const struct hp_action hp_around;

/* change(*arguments) returns as many to use instead, or None. */
extern const struct hp_action hp_changes_arguments;

#endif
