/* Counts a pickle, a copy or a query for the line of the user's code that started it. All of these
 * need the GIL, which also keeps the calling thread's frames as they are. */
#ifndef HP_RECORD_SAMPLER_SITES_H
#define HP_RECORD_SAMPLER_SITES_H

#include "record/sampler/api.h"
#include "record/sampler/ledger.h"

/* begin_counting(owner_of, origin_of, keep); scripts/payloads.py explains the three. */
PyObject *hp_begin_counting(PyObject *module, PyObject *arguments);

hp_address hp_current_frame(void);

/* The place (see ledger.h) of the user's line that is running in this thread, or 0. */
uint32_t hp_current_place(void);

/* 0 unless it is bytes, a string or a view of bytes. */
uint64_t hp_payload_bytes(PyObject *payload);

/* `subject` is the object that was written or read. False with an exception set. */
bool hp_count_call(enum hp_operation operation, uint64_t bytes, PyObject *payload,
                   PyObject *subject);

/* For PyArg_ParseTuple's O&. */
int hp_parse_operation(PyObject *name, void *operation);

/* Clears an exception that shows only that a library is not as the recorder's script expected.
 * Any other may come from the program's signal handler, and is the program's: false. */
bool hp_forgive_error(void);

#endif
