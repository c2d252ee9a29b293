/* Lists and unpacks a ZIP or ZIP64 archive. */
#ifndef HP_PICKLE_ZIP_H
#define HP_PICKLE_ZIP_H

#include "base/intern.h"
#include "io/source.h"

struct hp_zip_member {
    struct hp_str name;
    struct hp_extent stored;
    uint64_t bytes; /* unpacked */
    uint64_t method;
};

struct hp_zip {
    struct hp_extent archive;
    bool is_copy;
    HP_VEC(struct hp_zip_member) members;
    struct hp_interner names;
};

bool hp_is_zip(struct hp_str head);

/* From the start of an archive: the first member's name, and what there is of its data. */
bool hp_zip_first(struct hp_str head, struct hp_zip_member *member);

/* Borrows the source. The directory comes last, so a large archive that is piped or compressed is
 * first copied to a temporary file. Close it even if this fails. */
bool hp_zip_open(struct hp_zip *zip, struct hp_source *source, const struct hp_limits *limits,
                 struct hp_error *err);
void hp_zip_close(struct hp_zip *zip);

/* A member being read. Without a `source`, its method is not known. */
struct hp_unzipping {
    struct hp_source *source, *stored;
};

struct hp_unzipping hp_unzip(const struct hp_zip_member *member, const struct hp_limits *limits);
void hp_unzip_end(struct hp_unzipping *u);

#define HP_UNKNOWN_ZIP_METHOD "byte 0: cannot unpack it: it is not compressed with deflate"

#endif
