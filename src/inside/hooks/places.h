/* Finds the line of the user's code that a call is made for, as a place of ledger/names.h. */
#ifndef HP_INSIDE_HOOKS_PLACES_H
#define HP_INSIDE_HOOKS_PLACES_H

#include "inside/hooks/hook.h"

/* The prefixes of --app. The list is kept. Allocates. */
void hp_set_app(PyObject *prefixes);

/* That of the nearest frame of the user's, from this one up; 0 if there is none. HP_NONE if a
 * function that counts the operation comes first, since that call has been counted. */
uint32_t hp_place_from(hp_address frame, uint32_t operation);

/* A task that runs only a library's coroutine works for the line that starts it. The second is 0
 * unless the frame is such a task's outermost. */
void hp_note_task(hp_address frame);
uint32_t hp_place_of_task(hp_address frame);

/* This frame, or the nearest above it that the interpreter has not put in for itself. */
hp_address hp_real_frame(hp_address frame);

/* Whether any frame from this one up is of a function that counts the operation. */
bool hp_is_inside(hp_address frame, uint32_t operation);

/* Where a function or method is defined; 0 unless it is the user's. */
uint32_t hp_place_of_function(PyObject *function);

/* Says that this code's calls are counted. Allocates. */
void hp_note_counted(PyObject *code, uint32_t operation);

#endif
