#include "inside/sampler/peek.h"

#include "base/utf8.h"
#include "inside/sampler/system.h"

enum { MAX_TEXT_LENGTH = 1024, MAX_BYTES = 1 << 22, MAX_C_STRING = 128 };

struct hp_layout hp_layout;

bool hp_peek(hp_address from, void *to, size_t size) {
    return from >= HP_PAGE_BYTES && hp_system_copy(to, hp_pointer(from), size);
}

bool hp_poke(hp_address to, const void *from, size_t size) {
    return hp_system_copy(hp_pointer(to), from, size);
}

hp_address hp_peek_word(hp_address from) {
    hp_address word;
    return hp_peek(from, &word, sizeof word) ? word : 0;
}

/* After the length and the hash: two bits that say whether it is interned, then these. */
struct str_head {
    hp_address references, type, length, hash;
    unsigned interned : 2, unit_bytes : 3, compact : 1, ascii : 1;
};

static uint32_t unit_at(const char *units, size_t index, unsigned unit_bytes) {
    uint16_t narrow;
    if (unit_bytes == 1)
        return (uint8_t)units[index];
    if (unit_bytes == 4)
        return (uint32_t)hp_int_in(units, (intptr_t)index * 4);
    memcpy(&narrow, units + index * 2, sizeof narrow);
    return narrow;
}

bool hp_peek_str(hp_address object, hp_buffer *out) {
    struct str_head head;
    char units[4 * MAX_TEXT_LENGTH];
    out->len = 0;
    if (!hp_peek(object, &head, sizeof head) || head.type != (hp_address)hp_layout.str_type ||
        !head.compact || !head.unit_bytes || head.unit_bytes > 4 || head.unit_bytes == 3)
        return false;
    size_t length = head.length < MAX_TEXT_LENGTH ? head.length : MAX_TEXT_LENGTH;
    hp_address text = object + (head.ascii ? hp_layout.ascii_text : hp_layout.wide_text);
    if (!hp_peek(text, units, length * head.unit_bytes))
        return false;
    hp_buffer_add(out, (struct hp_str){units, head.ascii ? length : 0});
    for (size_t i = 0; !head.ascii && i < length; i++)
        hp_utf8_add(out, unit_at(units, i, head.unit_bytes));
    return true;
}

bool hp_peek_bytes(hp_address object, hp_buffer *out) {
    hp_address size;
    out->len = 0;
    if (!hp_peek(object + HP_OBJECT_BODY, &size, sizeof size) || size > MAX_BYTES)
        return false;
    HP_RESERVE(*out, size + 1);
    out->len = size;
    return hp_peek(object + hp_layout.bytes_data, out->at, size);
}

bool hp_peek_c_string(hp_address text, hp_buffer *out) {
    char bytes[MAX_C_STRING];
    size_t size = sizeof bytes, in_page = HP_PAGE_BYTES - text % HP_PAGE_BYTES;
    bool ok =
        hp_peek(text, bytes, size) || (in_page < size && hp_peek(text, bytes, size = in_page));
    const char *end = ok ? memchr(bytes, 0, size) : NULL;
    out->len = 0;
    hp_buffer_add(out, (struct hp_str){bytes, end ? (size_t)(end - bytes) : 0});
    for (size_t i = 0; i < out->len; i++)
        if (bytes[i] <= ' ' || bytes[i] > '~')
            return false;
    return out->len > 0;
}

static const char *page_at(struct hp_snapshot *s, hp_address start) {
    for (unsigned i = 0; i < s->taken && i < HP_SNAPSHOT_PAGES; i++)
        if (s->starts[i] == start)
            return s->pages[i];
    unsigned slot = s->taken++ % HP_SNAPSHOT_PAGES;
    bool ok = hp_peek(start, s->pages[slot], HP_PAGE_BYTES);
    s->starts[slot] = ok ? start : 1; /* no page starts there */
    return ok ? s->pages[slot] : NULL;
}

bool hp_snapshot_read(struct hp_snapshot *s, hp_address from, void *to, size_t size) {
    for (char *next = to; size;) {
        size_t offset = from % HP_PAGE_BYTES, room = HP_PAGE_BYTES - offset;
        size_t part = size < room ? size : room;
        const char *page = page_at(s, from - offset);
        if (!page)
            return false;
        memcpy(next, page + offset, part);
        next += part, from += part, size -= part;
    }
    return true;
}

hp_address hp_snapshot_word(struct hp_snapshot *s, hp_address from) {
    hp_address word;
    return hp_snapshot_read(s, from, &word, sizeof word) ? word : 0;
}
