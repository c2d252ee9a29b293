/* Takes a store's values one by one, and keeps only their sizes and their sum. */
#ifndef HP_STORE_COLLECTOR_H
#define HP_STORE_COLLECTOR_H

#include "pickle/sum.h"
#include "store/store.h"
#include "store/wrapping.h"

struct hp_collector {
    const struct hp_store_request *request;
    struct hp_store *store;
    hp_warnings *warnings;
    struct hp_sum sum;
    hp_ids detailed;               /* the values that have an anatomy */
    uint64_t least_detailed_bytes; /* that a value needs to become one of them */
    uint64_t most_keys;            /* or 0 */
    uint64_t keys;                 /* that were wanted */
    bool is_remote;                /* it reports its own progress */
    size_t others; /* the last value that stands for members that are not pickles, plus 1 */
    uint64_t unreadable;
    char *first_unreadable; /* its key, and why */
    char *near_key;         /* one that includes the key that was asked for */
    hp_buffer key, text;
};

/* A value's key. A `member` is its place in a list, a hash or the like. Either may be empty. */
struct hp_key {
    struct hp_str name, member;
};

static inline struct hp_key hp_key(struct hp_str name) {
    return (struct hp_key){name, {"", 0}};
}

/* Each is false once there are enough keys. A value that cannot be read is counted. */

bool hp_collect(struct hp_collector *c, struct hp_key key, struct hp_source *source,
                uint64_t stored_bytes);
bool hp_collect_bytes(struct hp_collector *c, struct hp_key key, struct hp_str bytes);

/* Part of a file, or with `bytes` of UINT64_MAX all of it after any cache's header. */
bool hp_collect_file(struct hp_collector *c, struct hp_key key, const char *path, uint64_t offset,
                     uint64_t bytes);

/* The pickle at the source's position, leaving what follows it. It has no key. */
bool hp_collect_next_pickle(struct hp_collector *c, struct hp_source *source);

void hp_collect_unreadable(struct hp_collector *c, struct hp_key key, uint64_t stored_bytes,
                           const char *why);

/* Dissects what was unwrapped, and keeps its bytes if the request wants them. */
struct hp_anatomy *hp_dissect_value(struct hp_collector *c, struct hp_source *source,
                                    bool first_only, struct hp_error *err);

/* Adds a pickle under the key in `c->key`, and takes over its anatomy. */
void hp_add_pickle(struct hp_collector *c, struct hp_anatomy *a, const struct hp_unwrapped *u,
                   uint64_t stored_bytes);

/* Ranks the values, warns, and releases what is not the store's. */
void hp_finish_collecting(struct hp_collector *c);

#endif
