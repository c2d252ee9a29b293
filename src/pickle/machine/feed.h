/* The part of a source that the walker is reading. Data of any length passes through it. */
#ifndef HP_PICKLE_FEED_H
#define HP_PICKLE_FEED_H

#include "base/cursor.h"
#include "io/source.h"

/* Longer data is hashed in pieces of this size, however it arrives. */
enum { HP_PIECE_BYTES = 64 * 1024 };

struct hp_feed {
    struct hp_source *source;
    struct hp_cursor cursor; /* over what the source has at hand */
    uint64_t offset;         /* of the cursor's start */
    bool ended;              /* nothing follows the cursor's end */
};

static inline uint64_t hp_feed_offset(const struct hp_feed *f) {
    return f->offset + hp_cursor_offset(&f->cursor);
}

/* The unread bytes: at least `wanted` unless the data ends first. Earlier ones are let go. */
struct hp_str hp_feed_peek(struct hp_feed *f, size_t wanted);

/* Consumes `count` bytes, or fewer at the end, and says how many. `hash` may be NULL. */
uint64_t hp_feed_pass(struct hp_feed *f, uint64_t count, uint64_t *hash);

#endif
