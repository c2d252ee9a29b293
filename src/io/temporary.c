#include "io/temporary.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *folder(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

bool hp_fail_to_copy(struct hp_error *err, int cause) {
    return hp_fail(err, "cannot make a temporary copy in %s: %s; set TMPDIR, or give a plain file",
                   folder(), strerror(cause));
}

int hp_temporary_file(char **path) {
    char *name = hp_format("%s/hotpickle-XXXXXX", folder());
    int fd = mkostemp(name, O_CLOEXEC), cause = errno;
    if (fd >= 0 && path) {
        *path = name;
        return fd;
    }
    if (fd >= 0)
        unlink(name);
    free(name);
    errno = cause;
    return fd;
}

static bool has_room(int fd, uint64_t bytes) {
    struct rlimit limit;
    struct statvfs disk;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        errno = EFBIG;
    else if (fstatvfs(fd, &disk) == 0 && disk.f_blocks &&
             bytes > (uint64_t)disk.f_bavail * disk.f_frsize)
        errno = ENOSPC;
    else
        return true;
    return false;
}

bool hp_temporary_write(int fd, uint64_t offset, struct hp_str data) {
    if (!has_room(fd, offset + data.len))
        return false;
    for (size_t done = 0; done < data.len;) {
        ssize_t written = pwrite(fd, data.at + done, data.len - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}
