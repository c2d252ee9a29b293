#include "inside/sampler/ending.h"

#include "inside/sampler/system.h"
#include "inside/sampler/ticker.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { REPEAT_NS = 20 * 1000 * 1000, REPEATS = 50 };

static struct {
    void (*pythons)(int number);
    volatile sig_atomic_t repeats;
    pid_t timer_owner; /* a forked child has none of its parent's timers */
} insisting;

static void (*handler_of(int number))(int) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 ? now.sa_handler : SIG_ERR;
}

static void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | flags};
    sigaction(number, &action, NULL);
}

/* The signal is blocked during its handler, and arrives when that returns. */
static void die_of(int number) {
    handle(number, SIG_DFL, 0);
    raise(number);
}

static void save_and_die(int number) {
    if (handler_of(number) != save_and_die)
        return; /* a library's handler is calling the one before it, and would skip a default */
    hp_ticker_save_now();
    die_of(number);
}

/* The first process of a container ignores a signal that it has no handler for. */
void hp_save_samples_on(int number) {
    if (handler_of(number) == SIG_DFL && getpid() != 1)
        handle(number, save_and_die, SA_RESTART);
}

static void insist(int number) {
    int saved_errno = errno;
    if (handler_of(number) != insist)
        return;
    if (insisting.timer_owner != getpid() && hp_system_repeat_signal(number, REPEAT_NS)) {
        insisting.timer_owner = getpid();
        insisting.repeats = 0;
    }
    if (++insisting.repeats > REPEATS)
        die_of(number);
    else
        insisting.pythons(number);
    errno = saved_errno;
}

void hp_insist_on(int number) {
    void (*pythons)(int) = handler_of(number);
    if (pythons == SIG_DFL || pythons == SIG_IGN || pythons == SIG_ERR || pythons == insist)
        return;
    insisting.pythons = pythons;
    handle(number, insist, 0);
}

void hp_stop_insisting(void) {
    if (insisting.timer_owner == getpid())
        hp_system_repeat_signal(0, 0);
}
