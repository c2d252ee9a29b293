/* Files in $TMPDIR, for what is too large to hold and cannot be read twice. */
#ifndef HP_IO_TEMPORARY_H
#define HP_IO_TEMPORARY_H

#include "base/error.h"
#include "base/str.h"

/* A descriptor, or -1 with errno set. With `path`, the file keeps its name, which the caller
 * unlinks and frees. */
int hp_temporary_file(char **path);

/* False with errno set. It refuses to take more than half of the disk's free space, or to pass the
 * process's limit for a file, which would end it with a signal. */
bool hp_temporary_write(int fd, uint64_t offset, struct hp_str data);

/* Says why there is no such file, given the errno. Always false. */
bool hp_fail_to_copy(struct hp_error *err, int cause);

#endif
