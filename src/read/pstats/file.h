/* .prof files: what cProfile, profile, yappi, pyinstrument and the 3.15 sampler dump. */
#ifndef HP_READ_PSTATS_FILE_H
#define HP_READ_PSTATS_FILE_H

#include "read/reader.h"

/* Adds a marshalled stats dictionary to `in->loaded`, with the native loader. */
bool hp_read_pstats_bytes(struct hp_reading *in, struct hp_str marshalled, struct hp_error *err);

#endif
