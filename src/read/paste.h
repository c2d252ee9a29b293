/* Reads lines that went through a terminal, a chat or a web page on their way here. */
#ifndef HP_READ_PASTE_H
#define HP_READ_PASTE_H

#include "base/buffer.h"
#include "read/reader.h"

/* The line without colour codes, zero-width characters and trailing blanks, and with plain spaces
 * for no-break ones. It is part of `line` when that was enough, and otherwise lives in `room`. */
struct hp_str hp_clean_line(struct hp_str line, hp_buffer *room);

/* The next clean line that is not blank or a Markdown fence. A line that has a NUL inside is
 * damaged, and is counted as skipped. */
bool hp_next_pasted_line(struct hp_reading *in, hp_buffer *room, struct hp_str *line);

/* True when one of the clean lines of `head` passes the test. */
bool hp_any_line(struct hp_str head, bool (*test)(struct hp_str line));

/* The text without the blanks and the Markdown fence before it. */
struct hp_str hp_after_fence(struct hp_str text);

/* Counts the line that was read last as skipped. */
static inline void hp_skip_this_line(struct hp_reading *in) {
    hp_skip_line(in, hp_source_line_number(in->source));
}

/* Puts the number of the line that was read last before the error. Always false. */
bool hp_fail_at_line(const struct hp_reading *in, struct hp_error *err);

/* The error for an input that gave no weight, when its lines should hold `expected`. */
bool hp_fail_as_empty(const struct hp_reading *in, const char *expected, struct hp_error *err);

#endif
