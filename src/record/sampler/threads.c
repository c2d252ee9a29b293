#include "record/sampler/threads.h"

#include "model/marks.h"
#include "record/sampler/context.h"
#include "record/sampler/ledger.h"
#include "record/sampler/stretches.h"
#include "record/sampler/system.h"

enum { STATE_BYTES = 512, MAX_THREADS = 10000, AWAITS_PER_TICK = 3 };

enum activity { RUNNING, WAITING, WAITING_FOR_GIL };

/* Two neighbours in a thread's state. */
struct in_context {
    hp_address context;
    uint64_t turn;
};

struct thread {
    hp_address state;
    struct hp_system_thread system;
    int64_t cpu_ns; /* when it was last looked at */
    enum activity activity;
    struct hp_stack seen;
    uint32_t stack, token; /* the stack has its mark */
    struct in_context context;
    bool computes;
    struct hp_stretch stretch;
};

struct hp_interpreter hp_interpreter;

static struct {
    HP_VEC(struct thread) last, now;
    hp_awaitings awaiting;
    size_t turn;
} threads;

/* A thread that is not on a CPU may only be waiting for one. The kernel knows. */
static enum activity activity_of(struct thread *t, int64_t cpu_ns, int64_t weight_ns) {
    struct hp_thread_status status;
    if (cpu_ns < 0)
        return RUNNING;
    if (!hp_system_thread_status(&t->system, &status))
        return cpu_ns - t->cpu_ns > weight_ns / 2 ? RUNNING : WAITING;
    bool on_gil = status.lock - hp_interpreter.runtime < hp_interpreter.runtime_bytes;
    return !status.waits ? RUNNING : on_gil ? WAITING_FOR_GIL : WAITING;
}

static const char *mark_for(const struct thread *t) {
    if (t->activity == WAITING_FOR_GIL)
        return HP_MARK_GIL;
    if (t->activity == WAITING)
        return t->seen.in_coroutine ? HP_MARK_BLOCKING : HP_MARK_WAITING;
    return hp_interpreter.collecting == t->system.ident ? HP_MARK_GC : NULL;
}

/* A thread that has used no CPU since the last look is where it was. One that uses some during
 * this look is running. */
static void look_at(struct thread *t, int64_t now_ns, int64_t weight_ns) {
    int64_t cpu_ns = hp_system_thread_cpu_ns(&t->system);
    if (cpu_ns >= 0 && cpu_ns == t->cpu_ns && t->stack != HP_NONE)
        return;
    if (!hp_peek(t->state + hp_layout.thread_context, &t->context, sizeof t->context))
        t->context = (struct in_context){0};
    t->token = hp_request_in_context(t->context.context);
    struct hp_stack stack = t->seen = hp_stack_of_thread(t->state, now_ns);
    bool moved = hp_system_thread_cpu_ns(&t->system) != cpu_ns;
    t->activity = moved ? RUNNING : activity_of(t, cpu_ns, weight_ns);
    t->cpu_ns = cpu_ns;
    const char *mark = stack.id && stack.id != HP_NONE ? mark_for(t) : NULL;
    t->stack = mark ? hp_stack_marked(stack.id, mark) : stack.id;
    t->computes = stack.has_innermost && !mark;
}

/* A program with a single task keeps no other waiting. */
static void follow_stretch(struct thread *t, int64_t weight_ns) {
    bool computes = t->computes && t->context.context &&
                    (hp_interpreter.tasks > 1 || hp_request_is_in_route(t->token));
    hp_follow_stretch(&t->stretch, &(struct hp_moment){t->context.turn, t->cpu_ns, weight_ns,
                                                       t->token, t->seen.innermost, computes});
}

static struct thread remembered(hp_address state, hp_address ident, size_t *hint) {
    for (size_t i = 0; i < threads.last.len; i++) {
        size_t index = (*hint + i) % threads.last.len;
        if (threads.last.at[index].state == state && threads.last.at[index].system.ident == ident) {
            *hint = index + 1;
            struct thread found = threads.last.at[index];
            threads.last.at[index].system.file = -1;
            return found;
        }
    }
    return (struct thread){state, {ident, .file = -1}, .cpu_ns = -1, .stack = HP_NONE};
}

static void list_threads(void) {
    __typeof__(threads.now) spare = threads.last;
    threads.last = threads.now;
    threads.now = spare;
    threads.now.len = 0;
    char copy[STATE_BYTES];
    size_t size = (size_t)hp_layout.thread_ident + HP_WORD, hint = 0;
    hp_address state = (hp_address)hp_interpreter.first_thread(hp_interpreter.state);
    while (threads.now.len < MAX_THREADS && size <= sizeof copy && hp_peek(state, copy, size)) {
        HP_PUSH(threads.now, remembered(state, hp_word_in(copy, hp_layout.thread_ident), &hint));
        state = hp_word_in(copy, hp_layout.thread_next);
    }
    HP_EACH (ended, threads.last)
        hp_system_thread_release(&ended->system);
}

/* With many requests, a few stand for all at each tick, in turns. */
static void sample_awaits(int64_t now_ns, int64_t weight_ns, bool any_work) {
    hp_ledger_find_awaiting(&threads.awaiting);
    size_t count = threads.awaiting.len, taken = count < AWAITS_PER_TICK ? count : AWAITS_PER_TICK;
    for (size_t i = 0; i < taken; i++) {
        struct hp_awaiting who = threads.awaiting.at[threads.turn++ % count];
        if (!who.token && any_work)
            continue;
        uint32_t stack = hp_stack_of_coroutine(who.coroutine, now_ns);
        hp_ledger_sample(who.token,
                         hp_stack_marked(stack, who.coroutine ? HP_MARK_AWAIT : HP_MARK_WAITING),
                         weight_ns * (int64_t)count / (int64_t)taken);
    }
}

void hp_sample_threads(int64_t now_ns, int64_t weight_ns) {
    bool any_work = false;
    hp_ledger_begin_tick();
    list_threads();
    HP_EACH (t, threads.now) {
        look_at(t, now_ns, weight_ns);
        follow_stretch(t, weight_ns);
        /* Outside a request nobody is kept waiting, and the time is that of the GIL's holder. */
        if (!t->stack || (t->activity == WAITING_FOR_GIL && !hp_request_is_live(t->token)))
            continue;
        any_work = any_work || t->activity == RUNNING || t->seen.in_coroutine;
        hp_ledger_sample(t->token, t->stack == HP_NONE ? hp_stack_lost() : t->stack, weight_ns);
    }
    sample_awaits(now_ns, weight_ns, any_work);
}

void hp_threads_close_files(void) {
    HP_EACH (t, threads.now)
        hp_system_thread_release(&t->system);
}

void hp_threads_forget(bool release) {
    if (release) {
        hp_threads_close_files();
        free(threads.last.at);
        free(threads.now.at);
        free(threads.awaiting.at);
    }
    memset(&threads, 0, sizeof threads);
    hp_stacks_forget(release);
}
