/* The CPython in this process: isolated, and callable from any thread. The program that make builds
 * embeds it, and starts it on first use; the wheel's module is loaded by it.
 * Exceptions become ordinary errors in this folder. */
#ifndef HP_PYTHON_INTERPRETER_H
#define HP_PYTHON_INTERPRETER_H

#include "base/buffer.h"

/* Such as "3.11", and its executable. */
const char *hp_python_version(void);
const char *hp_python_executable(void);

/* Starts it now instead of on first use. A failure is reported at that use. */
void hp_python_start(void);

/* Starts this command afresh in `python`, if that is another version and can load it. Otherwise it
 * returns, as it always does where the interpreter is embedded. Call it before reading input. */
void hp_python_move_to(const char *python);

#endif
