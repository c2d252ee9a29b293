/* Lists and unpacks a ZIP or ZIP64 archive that is in memory. */
#ifndef HP_PICKLE_ZIP_H
#define HP_PICKLE_ZIP_H

#include "base/buffer.h"
#include "base/limits.h"

/* The strings point into the archive. */
struct hp_zip_member {
    struct hp_str name, stored;
    uint64_t bytes; /* unpacked */
    uint64_t method;
};

typedef HP_VEC(struct hp_zip_member) hp_zip_members;

bool hp_is_zip(struct hp_str head);

/* From the start of an archive: the first member's name, and what there is of its data. */
bool hp_zip_first(struct hp_str head, struct hp_zip_member *member);

bool hp_zip_list(struct hp_str archive, hp_zip_members *members, struct hp_error *err);

/* Gives the first `wanted` bytes, or fewer if there are no more. They may lie in `room`. */
struct hp_str hp_zip_unpack(const struct hp_zip_member *member, uint64_t wanted, hp_buffer *room);

#endif
