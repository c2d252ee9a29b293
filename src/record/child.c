#include "record/child.h"

#include "base/memory.h"
#include "base/process.h"
#include "record/host.h"

#include <errno.h>
#include <fcntl.h>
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
    if (!hp_private_sockets(ends))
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

static volatile sig_atomic_t running_child;

/* The child has had its own Ctrl-C already. A signal that comes as the child ends was meant for the
 * child, and must not cost the report. */
static void pass_on(int number, siginfo_t *sent, void *context) {
    int saved_errno = errno;
    (void)context;
    if (running_child && sent->si_pid != running_child && !hp_is_from_terminal(sent))
        kill(running_child, number);
    errno = saved_errno;
}

bool hp_child_run(struct hp_child *child, struct hp_error *err) {
    sigset_t signals = hp_child_signals(), mask_before;
    struct sigaction passing = {.sa_sigaction = pass_on,
                                .sa_mask = signals,
                                .sa_flags = SA_SIGINFO | SA_RESTART},
                     before[HP_COUNT(passed_on)];
    running_child = child->pid;
    for (size_t i = 0; i < HP_COUNT(passed_on); i++)
        sigaction(passed_on[i], &passing, &before[i]);
    sigprocmask(SIG_UNBLOCK, &signals, &mask_before);
    int failure = 0;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    bool started = read(child->gate, &failure, sizeof failure) <= 0;
    close(child->gate);
    while (waitpid(child->pid, &child->status, 0) < 0 && errno == EINTR)
        continue;
    running_child = 0;
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    for (size_t i = 0; i < HP_COUNT(passed_on); i++)
        sigaction(passed_on[i], &before[i], NULL);
    return started || hp_fail(err, "%s: cannot run: %s", child->name, strerror(failure));
}
