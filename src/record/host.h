/* What `record` itself needs of the operating system: host_linux.c and host_macos.c. */
#ifndef HP_RECORD_HOST_H
#define HP_RECORD_HOST_H

#include <signal.h>
#include <stdbool.h>

struct hp_host {
    bool has_native_frames; /* from perf, or from py-spy */
    const char *attaching_needs;
    const char *sampling_variable; /* to be set to YES for a sampled program, or NULL */
};

extern const struct hp_host hp_host;

/* The terminal signals the whole process group. Safe in a signal handler. */
bool hp_is_from_terminal(const siginfo_t *sent);

#endif
