/* Turns one section of a `perf report` into profiles. */
#ifndef HP_READ_PERF_POUR_H
#define HP_READ_PERF_POUR_H

#include "read/perf/table.h"

/* Adds a profile for each event to `in->loaded`. */
bool hp_perf_table_pour(const struct hp_perf_table *t, struct hp_reading *in,
                        struct hp_perf_dropped *dropped, struct hp_error *err);

#endif
