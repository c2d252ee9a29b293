/* Calls a function of a script in src/python/scripts.
 *
 *   struct hp_arguments arguments = {0};                def boxes(out: Records, data: bytes,
 *   hp_pass_bytes(&arguments, "data", data);                      first_line: int) -> None:
 *   hp_pass_integer(&arguments, "first_line", 1);           out.add("box", "main", 12.5)
 *   hp_python_call("svg", "boxes", &arguments, take_box, &boxes, err);
 *
 * A script is run once, and may import other scripts as `hotpickle_NAME`. */
#ifndef HP_PYTHON_CALL_H
#define HP_PYTHON_CALL_H

#include "base/buffer.h"
#include "python/reply.h"

/* The next part of a stream, valid until the next call; empty at the end. */
typedef struct hp_str hp_next_slice(void *stream);

/* Zeroed is empty. Only the functions below look inside. */
struct hp_arguments {
    HP_VEC(struct hp_argument) list;
};

/* `name` is the parameter's, or NULL for an item of the list that is open. */
void hp_pass_integer(struct hp_arguments *a, const char *name, uint64_t value);
void hp_pass_flag(struct hp_arguments *a, const char *name, bool value);
/* A str, with U+FFFD for what is not UTF-8. The text is copied. */
void hp_pass_text(struct hp_arguments *a, const char *name, struct hp_str text);
/* A str that names the same file in Python. The path is copied, and NULL is empty. */
void hp_pass_path(struct hp_arguments *a, const char *name, const char *path);
/* The bytes are borrowed until the call. */
void hp_pass_bytes(struct hp_arguments *a, const char *name, struct hp_str bytes);
/* A function that returns the next slice as bytes, for input too large to hold. */
void hp_pass_stream(struct hp_arguments *a, const char *name, hp_next_slice *next, void *stream);
/* A list of what is passed until hp_end_list. Lists can be nested. */
void hp_pass_list(struct hp_arguments *a, const char *name);
void hp_end_list(struct hp_arguments *a);

/* Gets each record while the script runs, without the interpreter's lock. The record is valid
 * until it returns. False stops the script, and the call fails with `err`. */
typedef bool hp_take_reply(void *context, struct hp_reply *r, struct hp_error *err);

/* Frees and empties `arguments`. A ValueError's text becomes the error as it stands; other
 * exceptions are named as well. */
bool hp_python_call(const char *script, const char *function, struct hp_arguments *arguments,
                    hp_take_reply *take, void *context, struct hp_error *err);

#endif
