/* Walks the fields of a Protocol Buffers message. */
#ifndef HP_READ_PPROF_PROTOBUF_H
#define HP_READ_PPROF_PROTOBUF_H

#include "base/cursor.h"
#include "base/memory.h"

typedef HP_VEC(uint64_t) hp_integers;

struct hp_field {
    uint64_t number;
    uint64_t value;      /* 0 for a field with a length */
    struct hp_str bytes; /* for an integer, its encoding: so it reads as a packed list of one */
    bool has_length;
};

static inline bool hp_take_varint(struct hp_cursor *c, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && c->at < c->end; shift += 7) {
        unsigned char byte = (unsigned char)*c->at++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* False at the end, and at damage, where the cursor then stays. */
static inline bool hp_next_field(struct hp_cursor *c, struct hp_field *f) {
    enum { VARINT = 0, FIXED64 = 1, LENGTH = 2, FIXED32 = 5 };
    struct hp_cursor after = *c;
    uint64_t tag, len;
    if (!hp_take_varint(&after, &tag))
        return false;
    *f = (struct hp_field){tag >> 3, 0, {after.at, 0}, (tag & 7) == LENGTH};
    bool ok = false;
    if ((tag & 7) == VARINT) {
        ok = hp_take_varint(&after, &f->value);
        f->bytes.len = (size_t)(after.at - f->bytes.at);
    } else if (f->has_length) {
        ok = hp_take_varint(&after, &len) && hp_cursor_take(&after, len, &f->bytes);
    } else if ((tag & 7) == FIXED64 || (tag & 7) == FIXED32) {
        ok = hp_cursor_uint(&after, (tag & 7) == FIXED64 ? 8 : 4, &f->value);
    }
    if (ok && f->number)
        *c = after;
    return ok && f->number;
}

/* The message's integer field of that number; 0 if it has none. */
static inline uint64_t hp_integer_field(struct hp_str message, uint64_t number) {
    struct hp_cursor c = hp_cursor(message);
    for (struct hp_field f; hp_next_field(&c, &f);)
        if (f.number == number)
            return f.value;
    return 0;
}

static inline void hp_take_integers(struct hp_str packed, hp_integers *list) {
    struct hp_cursor c = hp_cursor(packed);
    for (uint64_t value; hp_take_varint(&c, &value);)
        HP_PUSH(*list, value);
}

/* Sets `list` to the message's repeated field of that number, packed or not. */
static inline void hp_repeated_field(struct hp_str message, uint64_t number, hp_integers *list) {
    struct hp_cursor c = hp_cursor(message);
    list->len = 0;
    for (struct hp_field f; hp_next_field(&c, &f);)
        if (f.number == number)
            hp_take_integers(f.bytes, list);
}

#endif
