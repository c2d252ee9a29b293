/* Tells stores that are not one file: folders, shelves of several files, and servers. */
#ifndef HP_STORE_PLACE_H
#define HP_STORE_PLACE_H

#include "base/memory.h"
#include "base/str.h"

enum hp_place_kind {
    HP_PLAIN_PATH,
    HP_SERVER,
    HP_DUMB_SHELF,   /* NAME.dat with NAME.dir */
    HP_SUFFIXED_DBM, /* NAME.db or NAME.pag, given as shelve.open takes it */
    HP_DISKCACHE,
    HP_JOBLIB_MEMORY,
    HP_CACHE_FOLDER, /* a file for each value */
};

struct hp_store_place {
    enum hp_place_kind kind;
    char *file;       /* of a shelf's values, or NULL; the caller frees it */
    const char *name; /* of a folder's kind */
};

struct hp_store_place hp_locate_store(const char *path);

/* True if hp_read_store takes the path itself, which is then neither opened nor walked. */
bool hp_is_store_path(const char *path);

/* True for a file that is read along with another: an index, a backup or a journal. Unless `among`
 * is NULL, that other file must be one of those. */
bool hp_is_store_companion(const char *path, const hp_names *among);

/* The bytes before the value in a cache's file, and the cache's kind; or 0. */
size_t hp_cache_header(struct hp_str head, const char **kind);

#endif
