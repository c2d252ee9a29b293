/* What the sampler needs of the operating system: system_linux.c and system_macos.c. */
#ifndef HP_INSIDE_SAMPLER_SYSTEM_H
#define HP_INSIDE_SAMPLER_SYSTEM_H

#include "inside/sampler/layout.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Call first, and again in a forked child. */
void hp_system_begin(void);

/* It stands still while the machine sleeps. */
extern const clockid_t hp_awake_clock;

/* Has the kernel copy, so that it fails where memcpy would crash. */
bool hp_system_copy(void *to, const void *from, size_t size);

/* A thread of the program, which may end at any moment. */
struct hp_system_thread {
    hp_address ident; /* its pthread_t */
    int id, file;     /* the system's own; 0 and -1 at first */
};

/* If this is the same twice, the thread has not run in between. -1 if the system cannot tell. */
int64_t hp_system_thread_cpu_ns(struct hp_system_thread *t);

struct hp_thread_status {
    bool waits;      /* for anything but a CPU */
    hp_address lock; /* what it waits on, if that is a lock; else 0 or some other number */
};

/* False if the system does not say. */
bool hp_system_thread_status(struct hp_system_thread *t, struct hp_thread_status *status);
void hp_system_thread_release(struct hp_system_thread *t);

/* The sampling thread calls these first and last. True if it now has a table of descriptors of its
 * own, with only `keep` in it, unless that is -1. */
bool hp_system_enter_sampler(int keep);
void hp_system_leave_sampler(void);

/* After it has been joined: whether the kernel still counts it. */
bool hp_system_sampler_lingers(void);

/* The sampling thread sleeps for less than a second, or until a wake, even one that came before.
 * Waking is safe in a signal handler. */
void hp_system_sleep(int64_t at_most_ns);
void hp_system_wake(void);

/* Sends the signal to this process again and again, or with a gap of 0 no longer. Safe in a signal
 * handler, and only for a process that is about to end. */
bool hp_system_repeat_signal(int number, int gap_ns);

#endif
