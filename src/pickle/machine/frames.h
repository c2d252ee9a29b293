/* Gives the parts of pandas' DataFrames and Series the names that people know.
 *
 * A DataFrame is pickled as a manager of blocks, each with the columns of one dtype, and the labels
 * come last. Once a manager is complete, each block's data gets a key that lists its columns. The
 * tree then hangs those from the DataFrame, and counts the rest of the manager as part of it. */
#ifndef HP_PICKLE_FRAMES_H
#define HP_PICKLE_FRAMES_H

#include "pickle/machine/labels.h"

/* The pickle has named a manager's class. None of the rest is needed before. */
void hp_expect_frames(struct hp_walker *w);

/* After the values up to the height `end` went into the container on top of the stack. True if it
 * must not be summed yet. */
bool hp_fill_frame(struct hp_walker *w, size_t end);

/* After a call or BUILD: if the top of the stack is now a complete manager, names its parts. */
void hp_name_columns(struct hp_walker *w);

#endif
