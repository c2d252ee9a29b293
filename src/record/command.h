/* Decides whether what the user named is for Python to run, or is a program in its own right. */
#ifndef HP_RECORD_COMMAND_H
#define HP_RECORD_COMMAND_H

#include "base/error.h"
#include "base/memory.h"

/* Fills `argv`, which ends in NULL and borrows its words. */
bool hp_command_line(const hp_names *words, const char *python, hp_names *argv,
                     struct hp_error *err);

/* The Python that will run, as far as the command line tells. */
const char *hp_python_in(const hp_names *argv, const char *otherwise);

#endif
