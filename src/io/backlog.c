#include "io/backlog.h"

#include "io/temporary.h"

#include <errno.h>
#include <unistd.h>

void hp_backlog_add(struct hp_backlog *b, uint64_t position, struct hp_str data) {
    if (b->lost || position + data.len <= b->end || !data.len)
        return;
    if (!b->end && (b->fd = hp_temporary_file(NULL)) < 0) {
        b->lost = errno;
        return;
    }
    if (!b->end)
        b->start = b->end = position;
    data = hp_str_from(data, b->end - position);
    uint64_t offset = b->end - b->start;
    b->end += data.len;
    if (hp_temporary_write(b->fd, offset, data))
        return;
    int cause = errno;
    hp_backlog_close(b);
    *b = (struct hp_backlog){.lost = cause};
}

ptrdiff_t hp_backlog_read(const struct hp_backlog *b, uint64_t position, char *into, size_t room) {
    ssize_t got;
    do
        got = pread(b->fd, into, room, (off_t)(position - b->start));
    while (got < 0 && errno == EINTR);
    return got;
}

void hp_backlog_close(const struct hp_backlog *b) {
    if (b->end)
        close(b->fd);
}
