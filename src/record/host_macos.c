#include "record/host.h"

#ifdef __APPLE__

#include <fcntl.h>
#include <unistd.h>

/* Objective-C aborts a forked child that begins to use a class, if its parent ever had a second
 * thread. The sampler's thread runs no Objective-C, and has ended before any os.fork. */
const struct hp_host hp_host = {
    .attaching_needs = "sudo, and a Python that is not the system's own",
    .sampling_variable = "OBJC_DISABLE_INITIALIZE_FORK_SAFETY",
};

/* The kernel describes a key's signal as it does one from `kill`. */
bool hp_is_from_terminal(const siginfo_t *sent) {
    if (sent->si_signo != SIGINT && sent->si_signo != SIGQUIT)
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return false;
    bool in_front = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return in_front;
}

#endif
