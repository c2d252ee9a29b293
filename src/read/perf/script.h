/* Reads the output of `perf script`, from a file or from perf itself. */
#ifndef HP_READ_PERF_SCRIPT_H
#define HP_READ_PERF_SCRIPT_H

#include "read/reader.h"

/* A piece fits a core's cache, so it is still there when it is parsed. */
enum { HP_PERF_PIECE_BYTES = 256 * 1024 };

/* Reads `in->source`, giving each thread about `piece_bytes` at a time. The result depends on
 * neither that nor the number of threads. */
bool hp_read_perf_script(struct hp_reading *in, size_t piece_bytes, struct hp_error *err);

#endif
