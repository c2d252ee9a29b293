/* Reads the short lists that describe a DataFrame: its column labels, and each block's places. */
#ifndef HP_PICKLE_LABELS_H
#define HP_PICKLE_LABELS_H

#include "pickle/machine/machine.h"

enum { HP_MOST_LABELS = 8192 };

/* Keeps a small bytes object until the next frame is complete, and gives its detail; else 0. */
uint64_t hp_keep_block(struct hp_frames *frames, struct hp_str bytes);
void hp_forget_blocks(struct hp_frames *frames);

/* The first child in that role, or value 0. */
const struct hp_value *hp_child_as(const struct hp_walker *w, const struct hp_value *parent,
                                   enum hp_role role);

/* The items of an Index, a slice or an array, as Python writes them and each ended by a NUL.
 * Empty if they are not known. Valid as long as the walker. */
struct hp_str hp_labels_of(struct hp_walker *w, const struct hp_value *value);

#endif
