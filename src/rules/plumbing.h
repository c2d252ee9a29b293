/* What a frame is there for: the program's own work, or getting from one function to the next. */
#ifndef HP_RULES_PLUMBING_H
#define HP_RULES_PLUMBING_H

#include "model/profile.h"

enum hp_role {
    HP_WORK,
    HP_DISPATCH,   /* passes a call on */
    HP_EVALUATION, /* runs the bytecode of a Python function that it does not name */
    HP_START_UP,   /* starts the process or a thread, so its stack is whole */
};

enum hp_role hp_role_of(const struct hp_profile *p, hp_function_id f);

/* By function; the caller frees it. Works on unfinished profiles too. */
enum hp_role *hp_roles(const struct hp_profile *p);

/* A native frame whose symbol is not known. */
bool hp_is_unresolved(const struct hp_profile *p, hp_function_id f);

static inline bool hp_is_native(const struct hp_profile *p, hp_function_id f) {
    return hp_kind_of(p, f) == HP_NATIVE || hp_kind_of(p, f) == HP_KERNEL;
}

/* The body of a Python module or script. False for HP_NONE. */
static inline bool hp_is_module(const struct hp_profile *p, hp_function_id f) {
    return f != HP_NONE && hp_str_is(hp_name_of(p, f), "<module>");
}

bool hp_has_kind(const struct hp_profile *p, enum hp_kind kind);

/* A frame that was not recorded, but put back by analyze/prepare/restore.h. */
static inline bool hp_is_restored(const struct hp_profile *p, const struct hp_frame *frame) {
    return frame->inlined && frame->function != HP_NONE &&
           hp_kind_of(p, frame->function) == HP_BUILTIN;
}

/* Whether it recorded Python's functions and no others, so that a builtin's time is its caller's.
 */
bool hp_hides_builtins(const struct hp_profile *p);

/* Whether any frame is Python's or its interpreter's. */
bool hp_runs_python(const struct hp_profile *p);

/* The own cost of all unresolved frames. */
hp_weight hp_unresolved_weight(const struct hp_profile *p);

#endif
