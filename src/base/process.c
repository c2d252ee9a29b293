#include "base/process.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#define environ (*_NSGetEnviron()) /* a shared library cannot name the variable */
#else
#include <sys/auxv.h>
#endif

static const char *command_path;

char *hp_find_on_path(const char *name) {
    const char *path = getenv("PATH");
    for (struct hp_str rest = hp_str(path ? path : ""); rest.len;) {
        struct hp_str directory = hp_str_field(&rest, ':');
        char *program = hp_format("%.*s/%s", HP_STR_ARG(directory), name);
        if (directory.len && access(program, X_OK) == 0)
            return program;
        free(program);
    }
    return NULL;
}

bool hp_is_on_path(const char *name) {
    char *program = hp_find_on_path(name);
    bool found = program != NULL;
    free(program);
    return found;
}

const char *hp_started_as(void) {
#ifdef __APPLE__
    static char path[PATH_MAX];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) == 0 ? path : "";
#else
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it
    const char *path = (const char *)getauxval(AT_EXECFN);
    return path ? path : "";
#endif
}

char *hp_command_path(void) {
    return command_path ? hp_str_copy(hp_str(command_path)) : realpath(hp_started_as(), NULL);
}

void hp_set_command_path(const char *path) {
    command_path = path;
}

#ifdef __APPLE__
static bool keep_private(const int ends[2]) {
    return fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool hp_private_pipe(int ends[2]) {
    return pipe(ends) == 0 && keep_private(ends);
}

bool hp_private_sockets(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && keep_private(ends);
}
#else
bool hp_private_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC) == 0;
}

bool hp_private_sockets(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}
#endif

pid_t hp_spawn(const char *const argv[], const int fds[3]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        if (fds[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);

    /* The command ignores these two, and a child would inherit that. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    pid_t child;
    int failure = posix_spawnp(&child, argv[0], &actions, &attributes, (char **)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return failure ? -1 : child;
}

int hp_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return 127;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
