#include "record/sampler/ticker.h"

#include "base/map.h"
#include "record/sampler/ledger.h"
#include "record/sampler/output.h"
#include "record/sampler/stacks.h"
#include "record/sampler/system.h"
#include "record/sampler/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum {
    MS = 1000 * 1000,
    SHORTEST_NS = MS,
    RELAXED_NS = 10 * MS,
    LONGEST_NS = 250 * MS,
    ENOUGH_SAMPLES = 5000, /* after so many, ticks grow further apart, up to RELAXED_NS */
    REST_PER_WORK = 70,    /* keeps the thread under 1.5% of a CPU: tests/bench/bench_record.py */
    SAVE_EVERY_NS = 1000 * MS,
    SAVE_PATIENCE_NS = 500 * MS,
    STACK_BYTES = 256 * 1024,
};

enum order { SAMPLE, SAVE, STOP };

static struct {
    pid_t process; /* a child that C code forked has this state, but no thread */
    pthread_t thread;
    _Atomic bool started;
    bool running;
    int pauses, descriptor;
    _Atomic int order;
    int64_t began_ns, saved_ns, cost_ns;
    uint64_t random;
} ticker;

/* For the program's threads, while they wait for the sampler's. Safe in a signal handler. */
static void doze(void) {
    nanosleep(&(struct timespec){0, MS / 50}, NULL);
}

static int64_t own_cpu_ns(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

/* The cost is averaged, so that the gap says nothing about what the program is doing now, and the
 * gap is random, so that it cannot keep step with a loop. */
static int64_t next_gap_ns(int64_t now_ns) {
    int64_t gap = (now_ns - ticker.began_ns) / ENOUGH_SAMPLES;
    gap = gap < SHORTEST_NS ? SHORTEST_NS : gap > RELAXED_NS ? RELAXED_NS : gap;
    gap = gap < ticker.cost_ns * REST_PER_WORK ? ticker.cost_ns * REST_PER_WORK : gap;
    gap = gap > LONGEST_NS ? LONGEST_NS : gap;
    ticker.random = hp_mix(ticker.random + HP_ODD_BITS, HP_ODD_BITS);
    return gap * 3 / 4 + (int64_t)(ticker.random % (uint64_t)gap) / 2;
}

static void save(bool all, bool separate) {
    bool full = hp_stacks_are_full();
    hp_ledger_write(all || full);
    if (full) {
        hp_threads_forget(true);
        hp_output_line("X");
    }
    hp_output_flush(separate ? ticker.descriptor : hp_output_descriptor());
    ticker.saved_ns = hp_now_ns();
}

static void *run(void *unused) {
    enum { AVERAGED_TICKS = 16 };
    bool separate = hp_system_enter_sampler(ticker.descriptor);
    ticker.started = true;
    for (int64_t last_ns = hp_now_ns(), cpu_ns = own_cpu_ns();;) {
        hp_system_sleep(next_gap_ns(last_ns));
        int order = ticker.order;
        int64_t now_ns = hp_now_ns(), before_ns = cpu_ns;
        if (order == SAMPLE)
            hp_sample_threads(now_ns, now_ns - last_ns);
        if (order != SAMPLE || now_ns - ticker.saved_ns > SAVE_EVERY_NS)
            save(order != SAMPLE, separate);
        if (order == STOP)
            break;
        if (order == SAVE)
            atomic_compare_exchange_strong(&ticker.order, &order, SAMPLE);
        last_ns = now_ns;
        cpu_ns = own_cpu_ns();
        ticker.cost_ns += (cpu_ns - before_ns - ticker.cost_ns) / AVERAGED_TICKS;
    }
    hp_threads_close_files();
    hp_system_leave_sampler();
    return unused;
}

bool hp_ticker_begin(const char *directory) {
    hp_threads_forget(false);
    memset(&ticker, 0, sizeof ticker);
    ticker.pauses = 1;
    ticker.began_ns = ticker.saved_ns = hp_now_ns();
    ticker.random = (uint64_t)ticker.began_ns;
    if (hp_output_begin(directory))
        ticker.process = getpid();
    return ticker.process != 0;
}

void hp_ticker_resume(void) {
    if (ticker.process != getpid() || --ticker.pauses ||
        (ticker.descriptor = hp_output_descriptor()) < 0)
        return;
    ticker.order = SAMPLE;
    ticker.started = false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before; /* the thread inherits the mask, and so never takes a signal */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    ticker.running = pthread_create(&ticker.thread, &attributes, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    /* Until then it shares the program's descriptors, and copies of them would keep pipes open. */
    while (ticker.running && !ticker.started)
        doze();
}

void hp_ticker_pause(void) {
    if (ticker.process != getpid() || ticker.pauses++ || !ticker.running)
        return;
    ticker.order = STOP;
    hp_system_wake();
    pthread_join(ticker.thread, NULL);
    ticker.running = false;
    /* The kernel counts a thread for a moment longer, and os.fork warns if it finds one. */
    for (int64_t end_ns = hp_now_ns() + SAVE_PATIENCE_NS;
         hp_system_sampler_lingers() && hp_now_ns() < end_ns;)
        sched_yield();
}

/* The interrupted thread may hold a lock that saving needs, so the wait has an end. */
void hp_ticker_save_now(void) {
    int order = SAMPLE;
    if (ticker.process != getpid() || !ticker.running)
        return;
    if (atomic_compare_exchange_strong(&ticker.order, &order, SAVE))
        hp_system_wake();
    for (int64_t end_ns = hp_now_ns() + SAVE_PATIENCE_NS;
         ticker.order == SAVE && hp_now_ns() < end_ns;)
        doze();
}
