/* What a pipe has given, kept in a temporary file so that it can be read again. Most pipes never
 * are, so a failure to keep it shows only then. Zeroed is empty. */
#ifndef HP_IO_BACKLOG_H
#define HP_IO_BACKLOG_H

#include "base/str.h"

struct hp_backlog {
    uint64_t start, end; /* positions in the pipe */
    int fd;
    int lost; /* an errno, once it could not be kept */
};

/* `data` is at `position`, which is no further on than the end. What is known is passed over. */
void hp_backlog_add(struct hp_backlog *b, uint64_t position, struct hp_str data);

/* Returns as read does. `position` is before the end. */
ptrdiff_t hp_backlog_read(const struct hp_backlog *b, uint64_t position, char *into, size_t room);

void hp_backlog_close(const struct hp_backlog *b);

#endif
