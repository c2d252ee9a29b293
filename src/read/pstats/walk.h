/* The native loader of .prof files, and the check before the interpreter's. */
#ifndef HP_READ_PSTATS_WALK_H
#define HP_READ_PSTATS_WALK_H

#include "model/stats_table.h"
#include "read/pstats/marshal.h"

/* Fills the table, which borrows from the input, and leaves the cursor after the dictionary. */
bool hp_walk_pstats(struct hp_marshal *m, struct hp_stats_table *table);

#endif
