/* Reads this process's memory through the kernel. The program keeps running meanwhile, so any
 * address may have been freed: that gives a failed read or nonsense here, and never a crash. */
#ifndef HP_INSIDE_SAMPLER_PEEK_H
#define HP_INSIDE_SAMPLER_PEEK_H

#include "base/buffer.h"
#include "inside/sampler/layout.h"

bool hp_peek(hp_address from, void *to, size_t size);

/* Fails, and changes nothing, if the memory is read-only. */
bool hp_poke(hp_address to, const void *from, size_t size);

/* 0 if it cannot be read. */
hp_address hp_peek_word(hp_address from);

static inline hp_address hp_peek_type(hp_address object) {
    return hp_peek_word(object + HP_OBJECT_TYPE);
}

/* These replace the buffer's contents. A str comes out as UTF-8. */
bool hp_peek_str(hp_address object, hp_buffer *out);
bool hp_peek_bytes(hp_address object, hp_buffer *out);
bool hp_peek_c_string(hp_address text, hp_buffer *out);

/* Fields of memory that has been copied, or that cannot change because the GIL is held. */
static inline hp_address hp_word_in(const void *block, intptr_t offset) {
    hp_address word;
    memcpy(&word, (const char *)block + offset, sizeof word);
    return word;
}

static inline int32_t hp_int_in(const void *block, intptr_t offset) {
    int32_t value;
    memcpy(&value, (const char *)block + offset, sizeof value);
    return value;
}

static inline void *hp_pointer(hp_address address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

/* Copies of whole pages. Frames that share a page cost one read, and are seen at one moment.
 * Where the system's pages are larger, each of these still lies within one. */
enum { HP_PAGE_BYTES = 4096, HP_SNAPSHOT_PAGES = 8 };

struct hp_snapshot {
    unsigned taken; /* 0 starts a new snapshot */
    hp_address starts[HP_SNAPSHOT_PAGES];
    char pages[HP_SNAPSHOT_PAGES][HP_PAGE_BYTES];
};

bool hp_snapshot_read(struct hp_snapshot *s, hp_address from, void *to, size_t size);
hp_address hp_snapshot_word(struct hp_snapshot *s, hp_address from);

#endif
