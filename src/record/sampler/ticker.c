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
    FEW_SAMPLES = 1000,    /* until there are so many, it may take 2.5% */
    EARLY_REST_PER_WORK = 40,
    SAVE_EVERY_NS = 1000 * MS,
    PATIENCE_NS = 2000 * MS,
    STACK_BYTES = 256 * 1024,
};

enum order { SAMPLE, SAVE, STOP, STOPPED };

static struct {
    pid_t process; /* a child that C code forked has this state, but no thread */
    pthread_t thread;
    _Atomic bool started;
    bool running;
    int pauses, descriptor;
    _Atomic int order;
    int64_t began_ns, saved_ns, ticks;
    int64_t cost_ns, late_ns; /* of a tick, on average */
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
 * gap is random, so that it cannot keep step with a loop. On a busy machine a tick finds the caches
 * cold and costs several times as much; but it also comes late, and that is rest too. */
static int64_t next_gap_ns(int64_t now_ns) {
    int64_t gap = (now_ns - ticker.began_ns) / ENOUGH_SAMPLES;
    int64_t rest =
        ticker.cost_ns * (ticker.ticks < FEW_SAMPLES ? EARLY_REST_PER_WORK : REST_PER_WORK);
    rest -= ticker.late_ns < rest / 2 ? ticker.late_ns : rest / 2;
    gap = gap < SHORTEST_NS ? SHORTEST_NS : gap > RELAXED_NS ? RELAXED_NS : gap;
    gap = gap < rest ? rest : gap;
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
        int64_t gap_ns = next_gap_ns(last_ns);
        hp_system_sleep(gap_ns);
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
        if (now_ns - last_ns > gap_ns)
            ticker.late_ns += (now_ns - last_ns - gap_ns - ticker.late_ns) / AVERAGED_TICKS;
        ticker.ticks++;
        last_ns = now_ns;
        cpu_ns = own_cpu_ns();
        ticker.cost_ns += (cpu_ns - before_ns - ticker.cost_ns) / AVERAGED_TICKS;
    }
    ticker.order = STOPPED;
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
    for (int64_t end_ns = hp_now_ns() + PATIENCE_NS;
         hp_system_sampler_lingers() && hp_now_ns() < end_ns;)
        sched_yield();
}

/* The thread may be saving already, for a program that was ending by itself. The interrupted thread
 * may hold a lock that saving needs, so the wait has an end. */
void hp_ticker_save_now(void) {
    int order = SAMPLE;
    if (ticker.process != getpid() || !ticker.running)
        return;
    if (atomic_compare_exchange_strong(&ticker.order, &order, SAVE))
        hp_system_wake();
    for (int64_t end_ns = hp_now_ns() + PATIENCE_NS;
         (ticker.order == SAVE || ticker.order == STOP) && hp_now_ns() < end_ns;)
        doze();
}
