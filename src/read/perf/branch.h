/* Reads the call tree that is printed under the last row of a table. */
#ifndef HP_READ_PERF_BRANCH_H
#define HP_READ_PERF_BRANCH_H

#include "read/perf/table.h"

/* Reads a line in graph, fractal or flat mode that has its indentation. False for any other. */
bool hp_perf_read_tree_line(struct hp_perf_table *t, struct hp_str line);

/* Reads "12.34% a;b;c", or frames parted by blanks, as one whole stack. */
bool hp_perf_read_stack(struct hp_perf_table *t, struct hp_str text);

/* Reads a whole tree in graph or fractal mode whose line breaks or indentation are gone. */
void hp_perf_read_collapsed_tree(struct hp_perf_table *t, struct hp_str text);

/* True for a word that only a tree has: a bar, or the start of a branch. */
bool hp_perf_is_tree_word(struct hp_str word);

#endif
