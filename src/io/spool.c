#include "io/spool.h"

#include "io/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool copy_all(struct hp_source *source, struct hp_extent *copy) {
    for (struct hp_str part; (part = hp_source_peek(source, 1)).len; copy->bytes += part.len) {
        if (!hp_temporary_write(copy->fd, copy->bytes, part))
            return false;
        hp_source_skip(source, part.len);
    }
    return true;
}

bool hp_spool(struct hp_source *source, struct hp_extent *copy, char **path, struct hp_error *err) {
    *copy = (struct hp_extent){.fd = hp_temporary_file(path)};
    bool ok = copy->fd >= 0 && copy_all(source, copy) ? hp_source_ok(source, err)
                                                      : hp_fail_to_copy(err, errno);
    if (ok || copy->fd < 0)
        return ok;
    close(copy->fd);
    if (path) {
        unlink(*path);
        free(*path);
    }
    return false;
}
