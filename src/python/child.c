#include "python/child.h"

#include "base/asset.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 256 * 1024 };

static void add_word(hp_buffer *words, struct hp_str word) {
    hp_buffer_add(words, word);
    hp_buffer_add(words, (struct hp_str){"", 1});
}

/* scripts/child.py reads all of this before it writes anything. */
static void send_request(int fd, const char *script, const char *function,
                         const char *const *arguments) {
    hp_buffer words = {0};
    char *path = hp_format("python/scripts/%s.py", script);
    add_word(&words, hp_asset("python/scripts/records.py"));
    add_word(&words, hp_asset(path));
    add_word(&words, hp_str(function));
    for (; *arguments; arguments++)
        add_word(&words, hp_str(*arguments));
    for (struct hp_str rest = hp_buffer_str(&words); rest.len;) {
        ssize_t sent = send(fd, rest.at, rest.len, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        rest = hp_str_from(rest, sent > 0 ? (size_t)sent : 0);
    }
    shutdown(fd, SHUT_WR);
    free(words.at);
    free(path);
}

enum outcome { WAITING, DONE, FAILED };

static enum outcome take_records(hp_buffer *held, hp_take_reply *take, void *context,
                                 struct hp_error *err) {
    struct hp_str rest = hp_buffer_str(held);
    for (struct hp_reply r; hp_next_reply(&rest, &r);) {
        if (hp_reply_is(&r, "end")) {
            struct hp_str problem = hp_reply_text(&r);
            return !problem.len || hp_fail(err, "%.*s", HP_STR_ARG(problem)) ? DONE : FAILED;
        }
        if (!take(context, &r, err))
            return FAILED;
    }
    if (rest.len < held->len)
        memmove(held->at, rest.at, rest.len);
    held->len = rest.len;
    return WAITING;
}

static enum outcome listen_to(int fd, hp_take_reply *take, void *context, struct hp_error *err) {
    hp_buffer held = {0};
    enum outcome outcome = WAITING;
    while (outcome == WAITING) {
        HP_RESERVE(held, held.len + READ_BYTES);
        ssize_t got = read(fd, held.at + held.len, READ_BYTES);
        if (!got || (got < 0 && errno != EINTR))
            break;
        held.len += got > 0 ? (size_t)got : 0;
        outcome = take_records(&held, take, context, err);
    }
    free(held.at);
    return outcome;
}

bool hp_python_child(const char *python, const char *script, const char *function,
                     const char *const *arguments, hp_take_reply *take, void *context,
                     struct hp_error *err) {
    int ends[2];
    if (!hp_private_sockets(ends))
        return hp_fail(err, "cannot run %s: %s", python, strerror(errno));
    /* The records go back through its standard input, since a site's hooks may print. */
    const char *command[] = {python, "-c", hp_asset("python/scripts/child.py").at, NULL};
    pid_t child = hp_spawn(command, (int[]){ends[1], STDERR_FILENO, -1});
    int failure = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return hp_fail(err, "cannot run %s: %s", python, strerror(failure));
    }
    send_request(ends[0], script, function, arguments);
    enum outcome outcome = listen_to(ends[0], take, context, err);
    if (outcome == FAILED)
        kill(child, SIGKILL);
    close(ends[0]);
    int status = hp_wait(child);
    if (outcome == WAITING)
        return hp_fail(err, "%s stopped with status %d while it was reading%s", python, status,
                       status > 128 ? " (damaged file?)" : "");
    return outcome == DONE;
}
