#include "inside/sampler/system.h"

#ifdef __linux__

#include "inside/sampler/peek.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifndef SYS_close_range /* the kernel may be newer than the headers */
#define SYS_close_range 436
#endif

const clockid_t hp_awake_clock = CLOCK_MONOTONIC;

static struct {
    pid_t process, sampler;
    bool own_descriptors;
    _Atomic int woken;
} self;

void hp_system_begin(void) {
    self.process = getpid();
}

bool hp_system_copy(void *to, const void *from, size_t size) {
    struct iovec here = {to, size}, there = {(void *)from, size};
    return process_vm_readv(self.process, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* By the kernel's number for a thread's clock. pthread_getcpuclockid would follow a pointer to a
 * thread that may have ended. */
static int64_t cpu_ns_of(pid_t tid) {
    struct timespec used;
    if (tid <= 0 || clock_gettime((clockid_t)(~(unsigned)tid << 3 | 6), &used) != 0)
        return -1;
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

int64_t hp_system_thread_cpu_ns(struct hp_system_thread *t) {
    int64_t cpu_ns = cpu_ns_of(t->id);
    if (cpu_ns < 0 && hp_layout.pthread_tid >= 0 &&
        hp_peek(t->ident + hp_layout.pthread_tid, &t->id, sizeof t->id))
        return cpu_ns_of(t->id);
    return cpu_ns;
}

/* The first of these files also shows what a thread waits on, but is closed to a process that has
 * changed its user. Opening one costs more than a whole sample, so it stays open. */
static void open_status(struct hp_system_thread *t) {
    static const char *const names[] = {"syscall", "stat"};
    char path[64];
    for (size_t i = 0; i < HP_COUNT(names) && t->file < 0; i++) {
        snprintf(path, sizeof path, "/proc/self/task/%d/%s", t->id, names[i]);
        t->file = open(path, O_RDONLY | O_CLOEXEC);
    }
}

void hp_system_thread_release(struct hp_system_thread *t) {
    if (t->file >= 0)
        close(t->file);
    t->file = -1;
}

bool hp_system_thread_status(struct hp_system_thread *t, struct hp_thread_status *status) {
    char text[128], *rest;
    if (!self.own_descriptors) /* a file would take a number that the program is about to get */
        return false;
    open_status(t);
    ssize_t got = pread(t->file, text, sizeof text - 1, 0);
    if (got <= 0) {
        hp_system_thread_release(t);
        return false;
    }
    text[got] = '\0';
    if ((rest = strrchr(text, ')'))) {
        *status = (struct hp_thread_status){.waits = !hp_str_starts(hp_str(rest), ") R")};
        return true;
    }
    long call = strtol(text, &rest, 10);
    *status = (struct hp_thread_status){rest != text && call >= 0,
                                        call == SYS_futex ? strtoull(rest, NULL, 16) : 0};
    return true;
}

static bool separate_descriptors(int keep) {
    enum { UNSHARE = 2 };
    return syscall(SYS_close_range, keep + 1, ~0U, UNSHARE) == 0 &&
           (keep <= 0 || syscall(SYS_close_range, 0, keep - 1, 0) == 0);
}

/* On a busy machine, a thread that wakes late mostly gets a CPU when the program gives one up, and
 * so sees too much waiting. From Linux 6.12, asking for short turns makes it wake on time. */
static void ask_for_short_turns(void) {
    enum { TURN_NS = 100 * 1000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes;
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime_ns = TURN_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool hp_system_enter_sampler(int keep) {
    pthread_setname_np(pthread_self(), "hotpickle");
    self.sampler = (pid_t)syscall(SYS_gettid);
    self.own_descriptors = separate_descriptors(keep);
    ask_for_short_turns();
    return self.own_descriptors;
}

void hp_system_leave_sampler(void) {
    self.own_descriptors = false;
}

bool hp_system_sampler_lingers(void) {
    return syscall(SYS_tgkill, self.process, self.sampler, 0) == 0;
}

void hp_system_sleep(int64_t at_most_ns) {
    struct timespec limit = {0, at_most_ns};
    syscall(SYS_futex, &self.woken, FUTEX_WAIT_PRIVATE, 0, &limit, NULL, 0);
    self.woken = 0;
}

void hp_system_wake(void) {
    self.woken = 1;
    syscall(SYS_futex, &self.woken, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* Straight to the kernel: the C library's timer_create is not safe in a handler. */
bool hp_system_repeat_signal(int number, int gap_ns) {
    static int timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    struct itimerspec every = {{0, gap_ns}, {0, gap_ns}};
    return (!gap_ns || syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0) &&
           syscall(SYS_timer_settime, timer, 0, &every, NULL) == 0;
}

#endif
