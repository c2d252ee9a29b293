#include "inside/process.h"

#include "inside/heap.h"
#include "inside/hooks/requests.h"
#include "inside/hooks/worker.h"
#include "inside/recovery.h"
#include "inside/sampler/system.h"
#include "inside/sampler/threads.h"
#include "inside/sampler/ticker.h"

#include <limits.h>
#include <pthread.h>

static struct {
    char directory[PATH_MAX]; /* empty unless children are recorded */
    bool is_new_child;
    unsigned pausing;
} process;

struct beginning {
    const char *directory;
    bool began;
};

static void begin(void *context) {
    struct beginning *b = context;
    hp_interpreter.collecting = 0;
    hp_ledger_share(b->directory);
    b->began = hp_ticker_begin(b->directory);
}

bool hp_process_begin(const char *directory, bool whole) {
    struct beginning b = {directory, false};
    if (whole && directory != process.directory)
        hp_process_begin_in_children(directory);
    hp_interpreter.only_requests = !whole;
    errno = ENOMEM;
    hp_try(begin, &b);
    hp_hooks_on = b.began && whole;
    return b.began;
}

void hp_process_begin_in_children(const char *directory) {
    snprintf(process.directory, sizeof process.directory, "%s", directory);
}

void hp_process_follow_fork(void) {
    if (!process.is_new_child)
        return;
    process.is_new_child = false;
    if (hp_process_begin(process.directory, true))
        hp_ticker_resume();
}

static int follow_later(void *unused) {
    (void)unused;
    hp_process_follow_fork();
    return 0;
}

static void before_fork(void) {
    hp_lock();
    hp_heap_lock();
}

static void after_fork(void) {
    hp_heap_unlock();
    hp_unlock();
}

/* A server written in C, such as uWSGI, forks without telling Python. The child may as well be
 * about to exec, so its thread starts only when it runs Python again. */
static void after_fork_in_child(void) {
    after_fork();
    hp_system_begin();
    hp_ledger_forget();
    hp_hooks_on = process.is_new_child =
        process.directory[0] && !(hp_worker() && hp_worker()->spawns);
    if (process.is_new_child && !process.pausing && Py_IsInitialized())
        Py_AddPendingCall(follow_later, NULL);
    process.pausing = 0;
}

void hp_process_prepare(void) {
    hp_system_begin();
    hp_before_request = hp_process_follow_fork; /* only the main thread runs pending calls */
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    atexit(hp_ticker_save_now); /* for a program that embeds Python, and does not finalise it */
}

static void pause_sampling(const struct hp_hook *hook, struct hp_call *call,
                           struct hp_progress *p) {
    (void)call;
    hp_ticker_pause(hook->flag);
    process.pausing++;
    *p = (struct hp_progress){true, .token = (uint32_t)getpid()};
}

static void resume_sampling(const struct hp_hook *hook, struct hp_call *call,
                            struct hp_progress *p) {
    (void)hook, (void)call;
    if (p->token != (uint32_t)getpid()) /* a forked child has begun anew */
        return;
    process.pausing--;
    hp_ticker_resume();
}

static void begin_spawn(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call;
    if ((p->active = hp_worker_made()))
        hp_worker()->spawns = true;
}

static void end_spawn(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p) {
    (void)hook, (void)call, (void)p;
    hp_worker()->spawns = false;
}

const struct hp_action hp_pauses = {"pause", pause_sampling, resume_sampling, true, true};
const struct hp_action hp_spawns = {"spawn", begin_spawn, end_spawn, true, true};
