/* Runs scripts/measure.py in a child, and reads the records that it describes. */
#include "python/measure.h"

#include "base/process.h"
#include "python/call.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { POLL_MS = 100, READ_BYTES = 64 * 1024 };

/* In memory that the child shares, since the script may fail before it can send a record. */
struct ending {
    bool reached, ok;
    struct hp_error err;
};

static void confine(const struct hp_measure_request *request) {
    setpgid(0, 0); /* so that whatever the pickle starts can be stopped with it */
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifndef HP_SANITIZED /* sanitisers reserve terabytes */
    /* Not RLIMIT_AS, which counts the address space that threaded libraries merely reserve. */
    rlim_t bytes = request->memory_mb << 20;
    if (request->memory_mb && request->memory_mb < UINT32_MAX)
        setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#else
    (void)request;
#endif
    /* What the pickle prints must not mix with the result. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    signal(SIGTTOU, SIG_IGN);
}

static bool pass_on(void *context, struct hp_reply *r, struct hp_error *err) {
    for (struct hp_str rest = r->encoded; rest.len;) {
        ssize_t written = write(*(int *)context, rest.at, rest.len);
        if (written < 0 && errno != EINTR)
            return hp_fail(err, "cannot send the results: %s", strerror(errno));
        rest = hp_str_from(rest, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

static _Noreturn void be_child(const struct hp_measure_request *request, int fd,
                               struct ending *ending) {
    confine(request);
    struct hp_arguments a = {0};
    hp_pass_bytes(&a, "data", request->data);
    hp_pass_integer(&a, "seconds",
                    request->timeout_seconds ? request->timeout_seconds : UINT32_MAX);
    hp_pass_path(&a, "python", request->python);
    hp_pass_path(&a, "directory", request->directory);
    hp_pass_text(&a, "container", hp_str(request->container ? request->container : ""));
    hp_pass_text(&a, "pickler", hp_str(request->pickler));
    hp_pass_integer(&a, "protocol", request->protocol);
    hp_pass_integer(&a, "streams", request->streams);
    hp_pass_flag(&a, "shares_memo", request->shares_memo);
    hp_pass_text(&a, "encoding", hp_str(request->python2 ? "latin1" : "ASCII"));
    ending->ok = hp_python_call("measure", "run", &a, pass_on, &fd, &ending->err);
    ending->reached = true;
    _exit(0);
}

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Leaves it to be waited for, so that its id, which names its group, cannot be reused. */
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

/* False when time runs out. The pipe's end is no sign: the pickle can close it, or pass it on. */
static bool collect(pid_t child, int fd, uint64_t timeout_seconds, hp_buffer *records) {
    double deadline = timeout_seconds ? now_seconds() + (double)timeout_seconds : INFINITY;
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    while (now_seconds() < deadline) {
        bool ended = has_ended(child);
        ssize_t got = 0;
        if (poll(&wanted, 1, ended ? 0 : wanted.fd < 0 ? 1 : POLL_MS) > 0) {
            HP_RESERVE(*records, records->len + READ_BYTES);
            got = read(fd, records->at + records->len, READ_BYTES);
            records->len += got > 0 ? (size_t)got : 0;
            wanted.fd = got ? fd : -1;
        }
        if (ended && got <= 0)
            return true;
    }
    return false;
}

static double take_number(struct hp_reply *r) {
    double number = hp_reply_number(r);
    return number >= 0 && isfinite(number) ? number : NAN;
}

static struct hp_spread take_spread(struct hp_reply *r) {
    struct hp_spread spread = {.median = take_number(r)};
    spread.low = take_number(r);
    spread.high = take_number(r);
    return spread;
}

static void add_timing(struct hp_measurement *m, struct hp_reply *r) {
    struct hp_timing timing = {.operation = hp_keep(&m->strings, hp_reply_text(r)).at};
    timing.seconds = take_spread(r);
    timing.runs = take_number(r);
    HP_PUSH(m->timings, timing);
}

static void add_alternative(struct hp_measurement *m, struct hp_reply *r) {
    struct hp_alternative alternative = {.id = hp_keep(&m->strings, hp_reply_text(r)).at};
    alternative.operation = hp_keep(&m->strings, hp_reply_text(r)).at;
    alternative.label = hp_keep(&m->strings, hp_reply_text(r)).at;
    alternative.ratio = take_spread(r);
    alternative.seconds = take_number(r);
    alternative.bytes = take_number(r);
    HP_PUSH(m->alternatives, alternative);
}

/* Returns the stage that the child reached. */
static const char *read_records(struct hp_str records, struct hp_measurement *m) {
    const char *stage = "starting";
    for (struct hp_reply r; hp_next_reply(&records, &r);) {
        if (hp_reply_is(&r, "stage"))
            stage = hp_keep(&m->strings, hp_reply_text(&r)).at;
        else if (hp_reply_is(&r, "python"))
            m->python = hp_keep(&m->strings, hp_reply_text(&r)).at;
        else if (hp_reply_is(&r, "timing"))
            add_timing(m, &r);
        else if (hp_reply_is(&r, "alternative"))
            add_alternative(m, &r);
        else if (hp_reply_is(&r, "failure"))
            HP_PUSH(m->failures, hp_keep(&m->strings, hp_reply_text(&r)).at);
        else if (hp_reply_is(&r, "profile"))
            hp_buffer_add(&m->profile, hp_reply_text(&r));
    }
    return stage;
}

static bool judge(const struct hp_measure_request *request, const char *stage,
                  const struct ending *ending, bool in_time, int status, struct hp_error *err) {
    enum { SIGNALLED = 128 };
    if (ending->reached && strcmp(ending->err.message, "out of memory") == 0)
        return hp_fail(
            err, "ran out of memory while %s (the limit is %" PRIu64 " MB); raise it with --memory",
            stage, request->memory_mb);
    if (ending->reached)
        return ending->ok || hp_fail(err, "%s", ending->err.message);
    if (!in_time)
        return hp_fail(err, "timed out after %" PRIu64 " s while %s; allow more with --timeout",
                       request->timeout_seconds, stage);
    if (status > SIGNALLED)
        return hp_fail(err, "Python crashed while %s: signal %d (%s)", stage, status - SIGNALLED,
                       strsignal(status - SIGNALLED));
    return hp_fail(err, "Python exited with status %d while %s", status, stage);
}

bool hp_measure_pickle(const struct hp_measure_request *request, struct hp_measurement *result,
                       struct hp_error *err) {
    int fds[2];
    if (pipe(fds) != 0)
        return hp_fail(err, "cannot make a pipe: %s", strerror(errno));
    struct ending *ending =
        mmap(NULL, sizeof *ending, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ending == MAP_FAILED)
        hp_out_of_memory();
    fcntl(fds[1], F_SETFD, FD_CLOEXEC);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        close(fds[0]);
        be_child(request, fds[1], ending);
    }
    bool ok = child > 0 || hp_fail(err, "cannot start a process: %s", strerror(errno));
    close(fds[1]);
    hp_buffer records = {0};
    if (ok) {
        setpgid(child, child);
        bool in_time = collect(child, fds[0], request->timeout_seconds, &records);
        kill(-child, SIGKILL);
        kill(child, SIGKILL);
        int status = hp_wait(child);
        ok = judge(request, read_records(hp_buffer_str(&records), result), ending, in_time, status,
                   err);
    }
    /* Once it has been timed and profiled, what stops an alternative need not lose the rest. */
    if (!ok && result->profile.len) {
        HP_PUSH(result->failures, hp_keep(&result->strings, hp_str(err->message)).at);
        ok = true;
    }
    close(fds[0]);
    munmap(ending, sizeof *ending);
    free(records.at);
    return ok;
}

void hp_measurement_clear(struct hp_measurement *m) {
    free(m->timings.at);
    free(m->alternatives.at);
    free(m->failures.at);
    free(m->profile.at);
    hp_interner_free(&m->strings);
    *m = (struct hp_measurement){0};
}
