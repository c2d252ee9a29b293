#include "inside/sampler/threads.h"

#include "inside/ledger/ledger.h"
#include "inside/recovery.h"
#include "inside/sampler/context.h"
#include "inside/sampler/stretches.h"
#include "inside/sampler/system.h"
#include "model/marks.h"

enum { STATE_BYTES = 512, MAX_THREADS = 10000, AWAITS_PER_TICK = 3, ATTEMPTS = 3 };

enum activity { RUNNING, WAITING, WAITING_FOR_LOCK, WAITING_FOR_GIL };

/* A request's time counts once. Of all that could stand for it at a tick, the highest rank does. A
 * lock is mostly a wait for another thread, which then says more. */
enum rank {
    HELPER_ON_LOCK,
    AWAITS,
    OWNER_ON_LOCK,
    HELPER_WAITS,
    OWNER_WAITS,
    WANTS_GIL,
    INNER_REQUEST,
    RUNS
};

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
    uint32_t stack; /* with its mark */
    uint32_t context_token, helper_token, token;
    enum rank rank;
    struct in_context context;
    bool computes;
    struct hp_stretch stretch;
};

struct hp_interpreter hp_interpreter;

struct awaiting {
    uint32_t token;
    struct hp_resting where;
};

static struct {
    HP_VEC(struct thread) last, now;
    HP_VEC(struct awaiting) awaiting;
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
    return !status.waits ? RUNNING
           : on_gil      ? WAITING_FOR_GIL
           : status.lock ? WAITING_FOR_LOCK
                         : WAITING;
}

static const char *mark_for(const struct thread *t) {
    if (t->activity == WAITING_FOR_GIL)
        return HP_MARK_GIL;
    if (t->activity != RUNNING)
        return t->seen.in_coroutine ? HP_MARK_BLOCKING : HP_MARK_WAITING;
    return hp_interpreter.collecting == t->system.ident ? HP_MARK_GC : NULL;
}

static struct hp_live_request *request_of(const struct thread *t) {
    return hp_request_of(t->context_token) ?: hp_request_of(t->helper_token);
}

/* Work that changes hands during the reading would give one request another's stack. */
static struct hp_stack read_stack(struct thread *t, int64_t now_ns) {
    for (int attempt = 1;; attempt++) {
        hp_lock();
        unsigned handovers = hp_ledger.handovers;
        t->helper_token = hp_map_get(&hp_ledger.helpers, t->system.ident);
        bool wanted = !hp_interpreter.only_requests || request_of(t);
        hp_unlock();
        struct hp_stack stack =
            wanted ? hp_stack_of_thread(t->state, now_ns) : (struct hp_stack){0};
        if (handovers == hp_ledger.handovers || attempt == ATTEMPTS)
            return stack;
    }
}

/* A thread that has used no CPU since the last look is where it was. One that uses some during
 * this look is running. */
static void look_at(struct thread *t, int64_t now_ns, int64_t weight_ns) {
    int64_t cpu_ns = hp_system_thread_cpu_ns(&t->system);
    if (cpu_ns >= 0 && cpu_ns == t->cpu_ns && t->stack != HP_NONE)
        return;
    if (!hp_peek(t->state + hp_layout.thread_context, &t->context, sizeof t->context))
        t->context = (struct in_context){0};
    t->context_token = hp_request_in_context(t->context.context);
    struct hp_stack stack = t->seen = read_stack(t, now_ns);
    bool moved = hp_system_thread_cpu_ns(&t->system) != cpu_ns;
    t->activity = moved || !stack.id ? RUNNING : activity_of(t, cpu_ns, weight_ns);
    t->cpu_ns = cpu_ns;
    const char *mark = stack.id && stack.id != HP_NONE ? mark_for(t) : NULL;
    t->stack = mark ? hp_stack_marked(stack.id, mark) : stack.id;
    t->computes = stack.has_innermost && !mark;
}

/* A program with a single task keeps no other waiting. */
static void follow_stretch(struct thread *t, int64_t weight_ns) {
    const struct hp_live_request *route = hp_request_of(t->token);
    while (route && route->kind != HP_IS_ROUTE)
        route = hp_request_of(route->outer);
    bool computes = t->computes && t->context.context && (hp_interpreter.tasks > 1 || route);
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

static bool can_rest(const struct hp_live_request *r) {
    return r->resting.frame || r->resting.greenlet;
}

static enum rank rank_of(const struct thread *t, const struct hp_live_request *r) {
    bool owns = r->thread == t->system.ident;
    if (t->activity == RUNNING || t->activity == WAITING_FOR_GIL)
        return t->activity == RUNNING ? RUNS : WANTS_GIL;
    if (owns && r->resting.frame && !t->seen.in_coroutine) /* its event loop has nothing to do */
        return HELPER_ON_LOCK;
    if (t->activity == WAITING_FOR_LOCK)
        return owns ? OWNER_ON_LOCK : HELPER_ON_LOCK;
    return owns ? OWNER_WAITS : HELPER_WAITS;
}

static void offer(struct hp_live_request *r, enum rank rank) {
    if (r->seen.rank < (int)rank)
        r->seen = (__typeof__(r->seen)){(int)rank, 0};
    r->seen.threads += r->seen.rank == (int)rank;
}

static void rank_all(void) {
    HP_EACH (r, hp_ledger.requests)
        r->seen = (__typeof__(r->seen)){can_rest(r) ? AWAITS : -1, 0};
    HP_EACH (r, hp_ledger.requests)
        if (r->live && hp_request_of(r->outer))
            offer(hp_request_of(r->outer), INNER_REQUEST);
    HP_EACH (t, threads.now) {
        struct hp_live_request *r = t->stack ? request_of(t) : NULL;
        t->token = r ? r->token : 0;
        if (r)
            offer(r, t->rank = rank_of(t, r));
    }
}

/* Outside a request nobody is kept waiting for the GIL, and the time is that of its holder. */
static void charge(const struct thread *t, int64_t weight_ns) {
    struct hp_live_request *r = hp_request_of(t->token);
    if (r ? r->seen.rank != (int)t->rank
          : t->activity == WAITING_FOR_GIL || hp_interpreter.only_requests)
        return;
    hp_ledger_charge(r, (struct hp_sum){.subject = t->stack == HP_NONE ? hp_stack_lost() : t->stack,
                                        .count = 1,
                                        .amount = (uint64_t)weight_ns / (r ? r->seen.threads : 1)});
}

/* One that began during this tick may have been missed in its thread. */
static void find_awaiting(int64_t now_ns, bool any_work) {
    threads.awaiting.len = 0;
    bool any = any_work || hp_interpreter.only_requests;
    HP_EACH (r, hp_ledger.requests) {
        if (r->live && r->began_ns < now_ns && (r->seen.rank < 0 || r->seen.rank == AWAITS))
            HP_PUSH(threads.awaiting, {r->token, r->resting});
        any = any || r->live;
    }
    if (!any && (hp_ledger.main.frame || hp_ledger.main.greenlet))
        HP_PUSH(threads.awaiting, {0, hp_ledger.main});
}

/* With many requests, a few stand for all at each tick, in turns. */
static void sample_awaits(int64_t now_ns, int64_t weight_ns) {
    size_t count = threads.awaiting.len, taken = count < AWAITS_PER_TICK ? count : AWAITS_PER_TICK;
    for (size_t i = 0; i < taken; i++) {
        struct awaiting who = threads.awaiting.at[threads.turn++ % count];
        uint32_t stack = who.where.frame      ? hp_stack_of_coroutine(who.where.frame, now_ns)
                         : who.where.greenlet ? hp_stack_of_greenlet(who.where.greenlet, now_ns)
                                              : 0;
        if (!stack && !who.token)
            continue;
        stack = hp_stack_marked(stack, stack ? HP_MARK_AWAIT : HP_MARK_WAITING);
        hp_lock();
        hp_ledger_charge(hp_request_of(who.token),
                         (struct hp_sum){.subject = stack,
                                         .count = 1,
                                         .amount = (uint64_t)weight_ns * count / taken});
        hp_unlock();
    }
}

bool hp_sample_threads(int64_t now_ns, int64_t weight_ns) {
    bool any_work = false;
    list_threads();
    HP_EACH (t, threads.now)
        look_at(t, now_ns, weight_ns);
    hp_lock();
    rank_all();
    HP_EACH (t, threads.now) {
        follow_stretch(t, weight_ns);
        if (t->stack)
            charge(t, weight_ns);
        any_work = any_work || (t->stack && (t->activity == RUNNING || t->seen.in_coroutine));
    }
    find_awaiting(now_ns, any_work);
    hp_unlock();
    sample_awaits(now_ns, weight_ns);
    return any_work;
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
