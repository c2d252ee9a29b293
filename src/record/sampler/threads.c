#include "record/sampler/threads.h"

#include "model/marks.h"
#include "record/sampler/context.h"
#include "record/sampler/ledger.h"
#include "record/sampler/stacks.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { STATE_BYTES = 512, MAX_THREADS = 10000, AWAITS_PER_TICK = 3 };

enum activity { RUNNING, WAITING, WAITING_FOR_GIL };

struct thread {
    hp_address state, ident;
    pid_t tid;
    int status;     /* its open file in /proc, or -1 */
    int64_t cpu_ns; /* when it was last looked at */
    enum activity activity;
    bool in_coroutine;
    uint32_t stack, token;
};

struct hp_interpreter hp_interpreter;

static struct {
    HP_VEC(struct thread) last, now;
    hp_awaitings awaiting;
    size_t turn;
} threads;

/* The kernel's number for a thread's CPU clock. pthread_getcpuclockid would follow a pointer to a
 * thread that may have ended. */
static int64_t cpu_time_ns(pid_t tid) {
    struct timespec used;
    if (tid <= 0 || clock_gettime((clockid_t)(~(unsigned)tid << 3 | 6), &used) != 0)
        return -1;
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

/* The first of these files also shows what a thread waits on, but is closed to a process that has
 * changed its user. Opening one costs more than a whole sample, so it stays open. */
static void open_status(struct thread *t) {
    static const char *const names[] = {"syscall", "stat"};
    char path[64];
    for (size_t i = 0; i < HP_COUNT(names) && t->status < 0; i++) {
        snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)t->tid, names[i]);
        t->status = open(path, O_RDONLY | O_CLOEXEC);
    }
}

static void close_status(struct thread *t) {
    if (t->status >= 0)
        close(t->status);
    t->status = -1;
}

/* A thread that is not on a CPU may only be waiting for one. The kernel knows. */
static bool ask_kernel(struct thread *t, enum activity *activity) {
    char text[128], *rest;
    open_status(t);
    ssize_t got = pread(t->status, text, sizeof text - 1, 0);
    if (got <= 0) {
        close_status(t);
        return false;
    }
    text[got] = '\0';
    if ((rest = strrchr(text, ')'))) {
        *activity = hp_str_starts(hp_str(rest), ") R") ? RUNNING : WAITING;
        return true;
    }
    long call = strtol(text, &rest, 10);
    bool on_gil = call == SYS_futex &&
                  strtoull(rest, NULL, 16) - hp_interpreter.runtime < hp_interpreter.runtime_bytes;
    *activity = rest == text || call < 0 ? RUNNING : on_gil ? WAITING_FOR_GIL : WAITING;
    return true;
}

static enum activity activity_of(struct thread *t, int64_t cpu_ns, int64_t weight_ns,
                                 bool may_open) {
    enum activity activity;
    if (cpu_ns < 0)
        return RUNNING;
    if (may_open && ask_kernel(t, &activity))
        return activity;
    return cpu_ns - t->cpu_ns > weight_ns / 2 ? RUNNING : WAITING;
}

static const char *mark_for(const struct thread *t) {
    if (t->activity == WAITING_FOR_GIL)
        return HP_MARK_GIL;
    if (t->activity == WAITING)
        return t->in_coroutine ? HP_MARK_BLOCKING : HP_MARK_WAITING;
    return hp_interpreter.collecting == t->ident ? HP_MARK_GC : NULL;
}

/* A thread that has used no CPU since the last look is where it was. One that uses some during
 * this look is running. */
static void look_at(struct thread *t, int64_t now_ns, int64_t weight_ns, bool may_open) {
    int64_t cpu_ns = cpu_time_ns(t->tid);
    if (cpu_ns < 0 && hp_layout.pthread_tid >= 0 &&
        hp_peek(t->ident + hp_layout.pthread_tid, &t->tid, sizeof t->tid))
        cpu_ns = cpu_time_ns(t->tid);
    if (cpu_ns >= 0 && cpu_ns == t->cpu_ns && t->stack != HP_NONE)
        return;
    t->token = hp_request_in_context(hp_peek_word(t->state + hp_layout.thread_context));
    struct hp_stack stack = hp_stack_of_thread(t->state, now_ns);
    bool moved = cpu_time_ns(t->tid) != cpu_ns;
    t->activity = moved ? RUNNING : activity_of(t, cpu_ns, weight_ns, may_open);
    t->cpu_ns = cpu_ns;
    t->in_coroutine = stack.in_coroutine;
    const char *mark = stack.id && stack.id != HP_NONE ? mark_for(t) : NULL;
    t->stack = mark ? hp_stack_marked(stack.id, mark) : stack.id;
}

static struct thread remembered(hp_address state, hp_address ident, size_t *hint) {
    for (size_t i = 0; i < threads.last.len; i++) {
        size_t index = (*hint + i) % threads.last.len;
        if (threads.last.at[index].state == state && threads.last.at[index].ident == ident) {
            *hint = index + 1;
            struct thread found = threads.last.at[index];
            threads.last.at[index].status = -1;
            return found;
        }
    }
    return (struct thread){state, ident, .status = -1, .cpu_ns = -1, .stack = HP_NONE};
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
        close_status(ended);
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

void hp_sample_threads(int64_t now_ns, int64_t weight_ns, bool may_open) {
    bool any_work = false;
    hp_ledger_begin_tick();
    list_threads();
    HP_EACH (t, threads.now) {
        look_at(t, now_ns, weight_ns, may_open);
        /* Outside a request nobody is kept waiting, and the time is that of the GIL's holder. */
        if (!t->stack || (t->activity == WAITING_FOR_GIL && !hp_request_is_live(t->token)))
            continue;
        any_work = any_work || t->activity == RUNNING || t->in_coroutine;
        hp_ledger_sample(t->token, t->stack == HP_NONE ? hp_stack_lost() : t->stack, weight_ns);
    }
    sample_awaits(now_ns, weight_ns, any_work);
}

void hp_threads_close_files(void) {
    HP_EACH (t, threads.now)
        close_status(t);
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
