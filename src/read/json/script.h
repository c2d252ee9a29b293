/* Runs the script of a JSON format. They all parse with scripts/json_stream.py. */
#ifndef HP_READ_JSON_SCRIPT_H
#define HP_READ_JSON_SCRIPT_H

#include "python/call.h"
#include "read/reader.h"

/* Calls the script's `load`, which reads the input a slice at a time. */
bool hp_read_json(struct hp_reading *in, const char *script, hp_take_reply *take, void *context,
                  struct hp_error *err);

/* The same, for a script that answers with a scripts/stack_tree.py. */
bool hp_read_json_stacks(struct hp_reading *in, const char *script, struct hp_error *err);

#endif
