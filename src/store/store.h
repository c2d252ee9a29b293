/* Reads pickles where they live: in a file, a cache, a queue or a database. Nothing in a store is
 * executed, and it is never written. A file of one pickle is a store with one value and no kind. */
#ifndef HP_STORE_STORE_H
#define HP_STORE_STORE_H

#include "io/source.h"
#include "pickle/anatomy.h"

/* One key's value. Its strings belong to the store. */
struct hp_stored {
    const char *key;         /* printable; NULL where there is none */
    const char *what;        /* "list of Product"; for other values than pickles, such as "JSON" */
    const char *wrappings;   /* such as "base64 zlib", outermost first */
    const char *compression; /* or NULL */
    uint64_t bytes;          /* of a pickle, once unwrapped; of another value, as stored */
    uint64_t stored_bytes;
    struct hp_anatomy *anatomy; /* kept for the largest pickles only */
    uint64_t first_part;
    uint32_t part_count, group;
    bool is_pickle;
};

/* The keys that fit one pattern, such as "user:*:cart". */
struct hp_key_group {
    const char *pattern;
    uint64_t count, bytes;
    uint32_t largest; /* in `values` */
};

/* What a value adds to one node of the whole. */
struct hp_stored_part {
    uint64_t bytes;
    uint32_t node;
};

struct hp_store {
    const char *kind;                   /* "Django database cache"; NULL for a single pickle */
    HP_VEC(struct hp_stored) values;    /* largest first */
    HP_VEC(struct hp_key_group) groups; /* largest first */
    struct hp_anatomy *whole;           /* all its pickles, added up */
    uint64_t bytes, stored_bytes, pickles;
    bool is_cut; /* reading stopped at `most_keys` */

    HP_VEC(struct hp_stored_part) parts;
    hp_buffer data; /* see hp_keeping */
    struct hp_interner strings;
};

/* What the user asked for. Zeroed reads everything but Redis. */
struct hp_store_options {
    const char *key;    /* a key, or a pattern with `*`; NULL for all */
    long most_keys;     /* 0 for all; negative for the usual, which limits only Redis */
    const char *python; /* whose packages to try, where the embedded one lacks a module */

    /* Addresses are passed around without their passwords. This gives the whole one. */
    const char *(*reveal)(const char *address);
};

enum hp_keeping {
    HP_KEEP_PARTS = 1,   /* for hp_add_store */
    HP_KEEP_PROFILE = 2, /* the bytes of a single pickle, if it is a profile */
    HP_KEEP_DATA = 4,    /* the bytes of the first pickle */
};

struct hp_store_request {
    const char *path;
    struct hp_source *source; /* from hp_open_input, unread */
    const struct hp_store_options *options;
    const struct hp_limits *limits;
    unsigned jobs, keeping;
    size_t detailed; /* how many of the largest pickles keep their anatomy */
};

/* As hp_source_open, but for a path that hp_is_store_path the source is an empty one. */
struct hp_source *hp_open_input(const char *path, const struct hp_limits *limits, bool *is_store,
                                struct hp_error *err);

/* NULL on failure; the caller adds the path to the error. */
struct hp_store *hp_read_store(const struct hp_store_request *request, hp_warnings *warnings,
                               struct hp_error *err);
void hp_store_free(struct hp_store *store);

/* Judges the start of a file: a pickle, a wrapped one, or a store of any kind. */
enum hp_likeness hp_store_likeness(struct hp_str head);

#endif
