/* Finds the pickles in a source: appended to one another, or inside numpy's or torch's layouts. */
#ifndef HP_PICKLE_CONTAINER_H
#define HP_PICKLE_CONTAINER_H

#include "pickle/anatomy.h"
#include "pickle/layout/zip.h"

/* dbm.dumb, and so shelve, starts each value at a multiple of this. */
enum { HP_SHELF_BLOCK_BYTES = 512 };

struct hp_dissecting {
    const struct hp_limits *limits;
    unsigned jobs;   /* above 1 it may use a second thread; the result is the same */
    bool first_only; /* leaves what follows the first pickle unread */
    const struct hp_names_table *known; /* see there; or NULL */
};

/* Judges the start of a file: a pickle, or a container of one. */
enum hp_likeness hp_pickle_likeness(struct hp_str head);

/* Streams through the source. NULL on failure, with the byte offset and the opcode in the error. */
struct hp_anatomy *hp_dissect(struct hp_source *source, const struct hp_dissecting *how,
                              struct hp_error *err);

bool hp_is_torch_zip(const struct hp_zip *zip);

/* torch's pickle with its tensors, or else the first member. */
struct hp_anatomy *hp_dissect_zip(const struct hp_zip *zip, const struct hp_dissecting *how,
                                  struct hp_error *err);

#endif
