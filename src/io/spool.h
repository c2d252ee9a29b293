/* Copies a stream to a temporary file, for formats that cannot be read from start to end. */
#ifndef HP_IO_SPOOL_H
#define HP_IO_SPOOL_H

#include "io/source.h"

/* Consumes the source into a new file in $TMPDIR, whose descriptor the caller closes. With `path`,
 * the file keeps its name, which the caller unlinks and frees. */
bool hp_spool(struct hp_source *source, struct hp_extent *copy, char **path, struct hp_error *err);

#endif
