#include "base/process.h"

#include "base/buffer.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool hp_is_on_path(const char *name) {
    const char *path = getenv("PATH");
    bool found = false;
    for (struct hp_str rest = hp_str(path ? path : ""); rest.len && !found;) {
        struct hp_str directory = hp_str_field(&rest, ':');
        char *program = hp_format("%.*s/%s", HP_STR_ARG(directory), name);
        found = directory.len && access(program, X_OK) == 0;
        free(program);
    }
    return found;
}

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
