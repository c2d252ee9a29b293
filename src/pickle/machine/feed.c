#include "pickle/machine/feed.h"

#include "base/intern.h"
#include "pickle/tree/value.h"

struct hp_str hp_feed_peek(struct hp_feed *f, size_t wanted) {
    size_t used = f->cursor.start ? hp_cursor_offset(&f->cursor) : 0;
    hp_source_skip(f->source, used);
    f->offset += used;
    struct hp_str rest = hp_source_peek(f->source, wanted);
    f->cursor = hp_cursor(rest);
    f->ended = rest.len < wanted;
    return rest;
}

uint64_t hp_feed_pass(struct hp_feed *f, uint64_t count, uint64_t *hash) {
    uint64_t left = count;
    while (left) {
        size_t wanted = left < HP_PIECE_BYTES ? left : HP_PIECE_BYTES;
        struct hp_str piece = hp_str_head(hp_feed_peek(f, wanted), wanted);
        if (hash)
            *hash = hp_combine(*hash, hp_hash(piece));
        f->cursor.at += piece.len;
        left -= piece.len;
        if (piece.len < wanted)
            break;
    }
    return count - left;
}
