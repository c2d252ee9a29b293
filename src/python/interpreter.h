/* The embedded CPython: isolated, started on first use, callable from any thread.
 * Only this folder includes Python.h. Exceptions become ordinary errors here. */
#ifndef HP_PYTHON_INTERPRETER_H
#define HP_PYTHON_INTERPRETER_H

#include "base/buffer.h"

/* The interpreter that this program was built against, such as "3.11" and its executable. */
const char *hp_python_version(void);
const char *hp_python_executable(void);

/* Starts it now instead of on first use. A failure is reported at that use. */
void hp_python_start(void);

#endif
