#include "io/spool.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool copy_all(struct hp_source *source, struct hp_extent *copy) {
    for (struct hp_str part; (part = hp_source_peek(source, 1)).len;) {
        ssize_t written = write(copy->fd, part.at, part.len);
        if (written < 0 && errno != EINTR)
            return false;
        hp_source_skip(source, written > 0 ? (size_t)written : 0);
        copy->bytes += written > 0 ? (uint64_t)written : 0;
    }
    return true;
}

bool hp_spool(struct hp_source *source, struct hp_extent *copy, char **path, struct hp_error *err) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *name = hp_format("%s/hotpickle-XXXXXX", folder);
    *copy = (struct hp_extent){.fd = mkostemp(name, O_CLOEXEC)};
    if (copy->fd >= 0 && !path)
        unlink(name);
    bool ok = copy->fd >= 0 && copy_all(source, copy)
                  ? hp_source_ok(source, err)
                  : hp_fail(err, "cannot make a temporary copy in %s: %s; set TMPDIR", folder,
                            strerror(errno));
    if (ok && path) {
        *path = name;
        return true;
    }
    if (!ok && copy->fd >= 0) {
        close(copy->fd);
        if (path)
            unlink(name);
    }
    free(name);
    return ok;
}
