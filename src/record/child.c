#include "record/child.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127 };

static const int passed_on[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

sigset_t hp_child_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < HP_COUNT(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    return signals;
}

static _Noreturn void become(const char *const *argv, bool quiet, int gate) {
    char released;
    if (read(gate, &released, 1) == 1) {
        signal(SIGPIPE, SIG_DFL);
        signal(SIGXFSZ, SIG_DFL);
        if (quiet)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(argv[0], (char *const *)argv);
        int failure = errno;
        send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    }
    _exit(CANNOT_RUN);
}

bool hp_child_hold(struct hp_child *child, const char *const *argv, bool quiet,
                   struct hp_error *err) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return hp_fail(err, "%s: cannot run: %s", argv[0], strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, the exit status is thrown away */
    *child = (struct hp_child){.pid = fork(), .name = argv[0], .gate = ends[0]};
    if (child->pid == 0) {
        close(ends[0]);
        become(argv, quiet, ends[1]);
    }
    bool ok = child->pid > 0 || hp_fail(err, "%s: cannot run: %s", argv[0], strerror(errno));
    close(ends[1]);
    if (!ok)
        close(ends[0]);
    return ok;
}

/* The terminal signals the whole process group, so the child has had its own Ctrl-C already. */
static void wait_passing_signals(struct hp_child *child, const sigset_t *signals) {
    while (waitpid(child->pid, &child->status, WNOHANG) == 0) {
        siginfo_t sent;
        int number = sigwaitinfo(signals, &sent);
        if (number > 0 && number != SIGCHLD && sent.si_code != SI_KERNEL &&
            sent.si_pid != child->pid)
            kill(child->pid, number);
    }
}

bool hp_child_run(struct hp_child *child, struct hp_error *err) {
    sigset_t signals = hp_child_signals(), before;
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &before);
    int failure = 0;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    bool started = read(child->gate, &failure, sizeof failure) <= 0;
    close(child->gate);
    wait_passing_signals(child, &signals);
    /* One that came as the child ended was meant for the child, and must not cost the report. */
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return started || hp_fail(err, "%s: cannot run: %s", child->name, strerror(failure));
}
