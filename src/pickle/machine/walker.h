/* The pickle machine, run on stand-ins. Shared by the files that make it up. */
#ifndef HP_PICKLE_WALKER_H
#define HP_PICKLE_WALKER_H

#include "base/pager.h"
#include "pickle/machine/feed.h"
#include "pickle/texts.h"
#include "pickle/tree/relay.h"

/* All that a later reference needs to know of a value. */
struct hp_memo_entry {
    uint64_t hash;
    uint64_t packed; /* detail, type, kind */
};

/* An index is its own slot while the indexes are dense, as picklers write them. */
struct hp_memo {
    HP_VEC(struct hp_memo_entry) dense, sparse;
    struct hp_map sparse_slots;
    uint64_t count;
};

/* A torch tensor's data, which lies outside the pickle. */
struct hp_storage {
    uint64_t bytes;
    bool claimed;
};

/* What it takes to name the columns of DataFrames; see frames.h. */
struct hp_frames {
    bool seen;
    hp_buffer blocks;      /* small bytes objects since the last frame, each after its length */
    uint64_t blocks_place; /* of the first of them */
    struct hp_interner lists;
    struct hp_map list_of_slot; /* since a later frame can refer to an earlier one's labels */
    uint64_t work_bytes;
};

struct hp_walker {
    struct hp_tallier tallier;
    struct hp_relay *relay; /* started when first wanted, if `jobs` allows */
    struct hp_pager pager;  /* of the memo */
    unsigned jobs;
    struct hp_anatomy *anatomy;
    struct hp_feed feed;
    hp_texts texts;
    const struct hp_limits *limits;
    struct hp_error *err;
    uint64_t failed_at;

    hp_values values; /* whatever follows the top of the stack is held by it */
    hp_ids stack, popped;
    hp_ids marks; /* the floor before each */
    size_t floor; /* the height of the stack at the last mark */
    struct hp_memo memo;
    size_t park_values; /* see hp_park_children */

    struct hp_tally *tally; /* of the whole file */

    /* Of the pickle being read. */
    uint64_t old_bytes; /* spent on what newer protocols write shorter */
    unsigned protocols; /* a bit for each one that it declares */
    bool binary;        /* has an opcode of protocol 1 */
    bool stopped;

    /* joblib writes an array of objects as a pickle inside the pickle; this is the outer one. */
    struct {
        bool waiting;
        size_t height, marks;
        unsigned protocols;
        struct hp_memo memo;
    } outer;

    uint64_t scalar_dtype; /* the last numpy scalar's, and its type */
    uint32_t scalar_type;
    enum { HP_NO_STORAGES, HP_LISTED_STORAGES, HP_TRAILING_STORAGES } storage_layout;

    struct {
        uint64_t shape_hash, dtype, detail;
    } last_array;
    struct hp_frames frames;

    uint64_t framing_bytes;
    struct hp_interner storage_keys;
    HP_VEC(struct hp_storage) storages;
    uint64_t storage_bytes; /* claimed so far */
};

void hp_walker_init(struct hp_walker *w, struct hp_anatomy *anatomy, struct hp_source *source,
                    const struct hp_limits *limits, struct hp_error *err);
void hp_walker_free(struct hp_walker *w);

/* Reads one pickle from the feed, up to its STOP. Unless `keep`, it all counts as framing. */
bool hp_walk(struct hp_walker *w, bool keep);

/* Before a pickle that cannot refer to the objects of earlier ones. */
void hp_forget_objects(struct hp_walker *w);

/* The rest is for the machine's own files. */

void hp_memo_free(struct hp_memo *memo);

HP_HOT struct hp_value *hp_stack_at(const struct hp_walker *w, size_t height) {
    return &w->values.at[w->stack.at[height]];
}

HP_HOT struct hp_value *hp_top(const struct hp_walker *w) {
    return hp_stack_at(w, w->stack.len - 1);
}

/* The child at that position, or value 0, which is of no kind and holds nothing. */
const struct hp_value *hp_child(const struct hp_walker *w, const struct hp_value *parent,
                                size_t position);

/* The value under that key of a dict that has not been summed, or value 0. */
const struct hp_value *hp_entry(const struct hp_walker *w, const struct hp_value *dict,
                                const char *key);

/* Enough of a string to tell a name by; empty for other values. */
struct hp_str hp_text_of(const struct hp_walker *w, const struct hp_value *value);

#endif
