/* The frames of the thread that has the GIL. They stand still meanwhile, so they are read in place.
 */
#ifndef HP_INSIDE_HOOKS_FRAMES_H
#define HP_INSIDE_HOOKS_FRAMES_H

#include "inside/api.h"
#include "inside/sampler/code.h"
#include "inside/sampler/peek.h"

static inline hp_address hp_field(hp_address object, intptr_t offset) {
    return hp_word_in(hp_pointer(object), offset);
}

/* From 3.14, the low bits of a reference in a frame are flags. */
static inline hp_address hp_reference_in(hp_address frame, intptr_t offset) {
    return hp_field(frame, offset) & ~(hp_address)3;
}

static inline hp_address hp_current_frame(void) {
    hp_address frame = hp_word_in(PyThreadState_Get(), hp_layout.thread_frame);
    return hp_layout.cframe_frame < 0 ? frame : hp_field(frame, hp_layout.cframe_frame);
}

static inline hp_address hp_caller_of(hp_address frame) {
    return hp_field(frame, hp_layout.frame_back);
}

/* 0 for a frame that the interpreter puts in for itself. */
static inline hp_address hp_code_of(hp_address frame) {
    hp_address code = hp_reference_in(frame, hp_layout.frame_code);
    return code == (hp_address)hp_layout.none ? 0 : code;
}

static inline bool hp_is_coroutine(hp_address frame) {
    hp_address code = frame ? hp_code_of(frame) : 0;
    return code && hp_int_in(hp_pointer(code), hp_layout.code_flags) & HP_CODE_COROUTINE;
}

#endif
