#include "inside/sampler/ticker.h"

#include "base/map.h"
#include "inside/ledger/ledger.h"
#include "inside/ledger/output.h"
#include "inside/recovery.h"
#include "inside/sampler/stacks.h"
#include "inside/sampler/system.h"
#include "inside/sampler/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum {
    MS = 1000 * 1000,
    SHORTEST_NS = MS / 5,
    RELAXED_NS = 10 * MS,
    LONGEST_NS = 250 * MS,
    ENOUGH_SAMPLES = 5000, /* after so many, ticks grow further apart, up to RELAXED_NS */
    REST_PER_WORK = 250,   /* keeps the thread under 0.5% of a CPU: tests/bench/bench_cost.py */
    EARLY_REST_PER_WORK = 9,
    SCRIPT_SAMPLES = 2500, /* for a standard error of a point, whenever it ends */
    SERVICE_SAMPLES = 50,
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
    _Atomic bool ends;
    int pauses, descriptor;
    _Atomic int order;
    bool separate; /* the thread has descriptors of its own */
    _Atomic int64_t began_ns, early_samples;
    int64_t saved_ns;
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

static int64_t within(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* A young recording may end soon, so its ticks are close together, and the gap grows with its age.
 * The cost is averaged, so that the gap says nothing about what the program is doing now, and the
 * gap is random, so that it cannot keep step with a loop. On a busy machine a tick finds the caches
 * cold and costs several times as much; but it also comes late, and that is rest too. */
static int64_t next_gap_ns(int64_t now_ns) {
    int64_t age = now_ns - ticker.began_ns;
    int64_t rest = within(age / ticker.early_samples, ticker.cost_ns * EARLY_REST_PER_WORK,
                          ticker.cost_ns * REST_PER_WORK);
    rest -= ticker.late_ns < rest / 2 ? ticker.late_ns : rest / 2;
    int64_t gap = within(rest, within(age / ENOUGH_SAMPLES, SHORTEST_NS, RELAXED_NS), LONGEST_NS);
    ticker.random = hp_mix(ticker.random + HP_ODD_BITS, HP_ODD_BITS);
    return gap * 3 / 4 + (int64_t)(ticker.random % (uint64_t)gap) / 2;
}

static int descriptor(void) {
    return ticker.separate ? ticker.descriptor : hp_output_descriptor();
}

/* `state` says whether more is to come; see model/samples_file.h. */
static void save(bool last, const char *state) {
    bool full = hp_stacks_are_full();
    hp_ledger_write(last || full, last);
    if (full) {
        hp_threads_forget(true);
        hp_output_line("X");
    }
    hp_output_lines(hp_str(state));
    hp_output_flush(descriptor());
    ticker.saved_ns = hp_now_ns();
}

static void keep_ticking(void *unused) {
    enum { AVERAGED_TICKS = 16 };
    (void)unused;
    save(false, "O\n");
    for (int64_t last_ns = hp_now_ns(), cpu_ns = own_cpu_ns(); !hp_stopped;) {
        int64_t gap_ns = next_gap_ns(last_ns);
        hp_system_sleep(gap_ns);
        int order = ticker.order;
        int64_t now_ns = hp_now_ns(), before_ns = cpu_ns;
        bool ran = order == SAMPLE && hp_sample_threads(now_ns, now_ns - last_ns);
        if (order != SAMPLE || now_ns - ticker.saved_ns > SAVE_EVERY_NS)
            save(order == SAVE || ticker.ends, order != SAMPLE ? "E\n" : "");
        if (order == STOP)
            break;
        if (order == SAVE)
            atomic_compare_exchange_strong(&ticker.order, &order, SAMPLE);
        if (now_ns - last_ns > gap_ns)
            ticker.late_ns += (now_ns - last_ns - gap_ns - ticker.late_ns) / AVERAGED_TICKS;
        last_ns = now_ns;
        cpu_ns = own_cpu_ns();
        if (ran || cpu_ns - before_ns > ticker.cost_ns) /* idling is no credit for busy times */
            ticker.cost_ns += (cpu_ns - before_ns - ticker.cost_ns) / AVERAGED_TICKS;
    }
}

/* In a table of its own, there is room for the file even if the program has used up its share. */
static void *run(void *unused) {
    ticker.separate = hp_system_enter_sampler(ticker.descriptor);
    ticker.started = true;
    if (ticker.separate && ticker.descriptor < 0)
        ticker.descriptor = hp_open_high(hp_output_path(), 0);
    if (!hp_try(keep_ticking, NULL))
        hp_output_last_words(descriptor(), "the recorder ran out of memory, and stopped");
    ticker.order = STOPPED;
    hp_threads_close_files();
    hp_system_leave_sampler();
    return unused;
}

bool hp_ticker_begin(const char *directory) {
    hp_threads_forget(false);
    memset(&ticker, 0, sizeof ticker);
    ticker.pauses = 1;
    hp_ticker_start_over(hp_ledger.serving);
    ticker.random = (uint64_t)(ticker.saved_ns = ticker.began_ns);
    if (hp_output_begin(directory))
        ticker.process = getpid();
    return ticker.process != 0;
}

void hp_ticker_start_over(bool is_service) {
    ticker.began_ns = hp_now_ns();
    ticker.early_samples = is_service ? SERVICE_SAMPLES : SCRIPT_SAMPLES;
}

void hp_ticker_resume(void) {
    if (ticker.process != getpid() || --ticker.pauses)
        return;
    ticker.descriptor = hp_output_descriptor();
    ticker.order = SAMPLE;
    ticker.started = ticker.ends = false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before; /* the thread inherits the mask, and so never takes a signal */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    ticker.running = pthread_create(&ticker.thread, &attributes, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!ticker.running)
        hp_output_last_words(ticker.descriptor, "the recorder could not start its thread");
    /* Until then it shares the program's descriptors, and copies of them would keep pipes open. */
    while (ticker.running && !ticker.started)
        doze();
}

void hp_ticker_pause(bool ends) {
    if (ticker.process != getpid() || ticker.pauses++ || !ticker.running)
        return;
    ticker.ends = ends;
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
