/* Files that are known by their first bytes: a script reads them, or they are only named. */
#ifndef HP_STORE_SIGNATURES_H
#define HP_STORE_SIGNATURES_H

#include "base/str.h"

#define HP_SQLITE_MAGIC "SQLite format 3"

struct hp_signature {
    size_t offset;
    struct hp_str magic;
    const char *function;      /* of python/scripts/databases.py; or NULL */
    const char *name, *remedy; /* where there is none */
};

/* NULL if it is no such file. */
const struct hp_signature *hp_find_signature(struct hp_str head);

#endif
