/* What is kept of a pickle's strings once they have streamed by: enough to name a class or a key.
 * A text is known by its place here, and place 0 is the empty one. */
#ifndef HP_PICKLE_TEXTS_H
#define HP_PICKLE_TEXTS_H

#include "pickle/opcode.h"

/* Each is an opcode, a length and the bytes. See texts.c for those that are longer. */
typedef hp_buffer hp_texts;

/* In place of an opcode: the steps to parts of a DataFrame, with a NUL after each. */
enum { HP_PART_STEPS = 1 };

enum { HP_SHORT_TEXT = 62 };

void hp_texts_init(hp_texts *texts);

/* `start` is the string as stored, or its first 256 bytes or more. `overhead` is what its escapes
 * and multi-byte characters add, which tells what bytes cost when they are written as text. */
uint64_t hp_keep_long_text(hp_texts *texts, unsigned code, struct hp_str start, uint64_t overhead);

/* The same, but never cut. */
uint64_t hp_keep_whole_text(hp_texts *texts, unsigned code, struct hp_str text);

static inline uint64_t hp_keep_short_text(hp_texts *texts, unsigned code, struct hp_str text) {
    size_t place = texts->len;
    if (__builtin_expect(place + 2 + HP_SHORT_TEXT > texts->cap, 0))
        texts->at = hp_grow_large(texts->at, &texts->cap, place + 2 + HP_SHORT_TEXT, 1);
    texts->at[place] = (char)code;
    texts->at[place + 1] = (char)text.len;
    memcpy(texts->at + place + 2, text.at, text.len);
    texts->len += 2 + text.len;
    return place;
}

/* Borrowed until the next text is kept. Protocol 0's escapes are still in it. */
struct hp_str hp_text_at(const hp_texts *texts, uint64_t place);

static inline unsigned hp_text_code(const hp_texts *texts, uint64_t place) {
    return (unsigned char)texts->at[place];
}

uint64_t hp_overhead_of(unsigned code, struct hp_str text);
uint64_t hp_text_overhead(const hp_texts *texts, uint64_t place);

/* Appends the text with escapes undone, and "..." if it is cut. */
void hp_add_text(hp_buffer *out, const hp_texts *texts, uint64_t place, size_t max_bytes);

#endif
