#include "inside/hooks/awaits.h"

#include "inside/hooks/places.h"
#include "inside/hooks/worker.h"
#include "inside/ledger/ledger.h"
#include "inside/sampler/threads.h"

/* The sampler reads the word at any moment, and takes either value. Returns the one before. */
static hp_address rest_in(uint32_t token, hp_address frame) {
    struct hp_live_request *r = hp_request_of(token);
    if (token && !r)
        return 0;
    return __atomic_exchange_n(r ? &r->resting.frame : &hp_ledger.main.frame, frame,
                               __ATOMIC_RELAXED);
}

static uint32_t live_token(void) {
    uint32_t token = hp_current_token();
    return hp_request_of(token) ? token : 0;
}

static void rest_here(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook;
    p->token = live_token();
    if ((p->active = p->token != 0))
        p->address = rest_in(p->token, call->frame);
}

static void rest_as_before(const struct hp_hook *hook, struct hp_call *call,
                           struct hp_progress *p) {
    (void)hook, (void)call;
    rest_in(p->token, p->address);
}

/* 0 unless the value is a coroutine. */
static hp_address frame_in(const struct hp_hook *hook, const struct hp_call *call) {
    PyObject *value = hp_value_in(&hook->values[0], call);
    hp_address frame = 0;
    if (value && (hp_address)Py_TYPE(value) == (hp_address)hp_layout.coroutine_type)
        frame = hp_has_light_frames() ? (hp_address)value + hp_layout.coroutine_frame
                                      : hp_word_in(value, hp_layout.coroutine_frame);
    Py_DecRef(value);
    return frame;
}

static void await_in(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)p;
    hp_address frame = frame_in(hook, call);
    if (frame)
        rest_in(live_token(), frame);
}

/* Of the latest task, since one function that starts it may call another. */
static hp_address started;

static void run_loop(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    hp_address frame = frame_in(hook, call);
    p->active = true;
    p->address = rest_in(p->token = live_token(), frame);
    started = 0;
    if (frame)
        hp_interpreter.tasks = 0;
    else
        rest_in(p->token, p->address);
}

static void start_task(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    hp_address frame = frame_in(hook, call);
    (void)p;
    if (!frame)
        return;
    hp_interpreter.tasks += frame != started;
    hp_note_task(started = frame);
}

void hp_rest_in_task(uint32_t token) {
    for (hp_address frame = hp_current_frame(); token && frame; frame = hp_caller_of(frame))
        if (hp_is_coroutine(frame))
            rest_in(token, frame);
}

const struct hp_action hp_rests_here = {"rest", rest_here, rest_as_before, .quick = true};
const struct hp_action hp_awaits = {"await", await_in, .quick = true};
const struct hp_action hp_runs_loop = {"loop", run_loop, rest_as_before, .quick = true};
const struct hp_action hp_starts_task = {"task", start_task, .quick = true};
