#include "read/paste.h"

#include <inttypes.h>

/* The length of the terminal's control sequence that `s` starts with, or 0. */
static size_t escape_length(struct hp_str s) {
    if (!hp_str_starts(s, "\x1b["))
        return hp_str_starts(s, "\x1b(B") ? 3 : 0;
    size_t len = 2;
    while (len < s.len && s.at[len] >= '0' && s.at[len] <= '?')
        len++;
    return len + 1;
}

static bool is_plain(struct hp_str line) {
    return !line.len || !(memchr(line.at, '\x1b', line.len) || memchr(line.at, '\xc2', line.len) ||
                          memchr(line.at, '\xe2', line.len) || memchr(line.at, '\xef', line.len));
}

static struct hp_str without_decoration(struct hp_str line, hp_buffer *room) {
    room->len = 0;
    HP_RESERVE(*room, line.len + 1);
    while (line.len) {
        size_t escape = escape_length(line);
        if (escape) {
            line = hp_str_from(line, escape);
        } else if (hp_str_skip(&line, "\xc2\xa0") || hp_str_skip(&line, "\xe2\x80\xaf")) {
            room->at[room->len++] = ' ';
        } else if (!hp_str_skip(&line, "\xe2\x80\x8b") && !hp_str_skip(&line, "\xef\xbb\xbf")) {
            room->at[room->len++] = line.at[0];
            line = hp_str_from(line, 1);
        }
    }
    return hp_buffer_str(room);
}

struct hp_str hp_clean_line(struct hp_str line, hp_buffer *room) {
    if (!is_plain(line))
        line = without_decoration(line, room);
    while (line.len && (hp_is_space(line.at[line.len - 1]) || !line.at[line.len - 1]))
        line.len--;
    return line;
}

static bool is_fence(struct hp_str line) {
    return (hp_str_starts(line, "```") || hp_str_starts(line, "~~~")) && !hp_str_has(line, " ");
}

bool hp_next_pasted_line(struct hp_reading *in, hp_buffer *room, struct hp_str *line) {
    while (hp_source_line(in->source, line)) {
        *line = hp_clean_line(*line, room);
        if (!line->len || is_fence(*line))
            continue;
        if (!memchr(line->at, 0, line->len))
            return true;
        hp_skip_this_line(in);
    }
    return false;
}

bool hp_any_line(struct hp_str head, bool (*test)(struct hp_str line)) {
    hp_buffer room = {0};
    bool found = false;
    while (head.len && !found)
        found = test(hp_clean_line(hp_str_field(&head, '\n'), &room));
    free(room.at);
    return found;
}

struct hp_str hp_after_fence(struct hp_str text) {
    struct hp_str rest = hp_str_from(text, (size_t)(hp_str_trim(text).at - text.at));
    text = rest;
    return is_fence(hp_str_trim(hp_str_field(&rest, '\n'))) ? hp_str_trim(rest) : text;
}

bool hp_fail_at_line(const struct hp_reading *in, struct hp_error *err) {
    hp_error_prefix(err, "line %" PRIu64, hp_source_line_number(in->source));
    return false;
}

bool hp_fail_as_empty(const struct hp_reading *in, const char *expected, struct hp_error *err) {
    if (in->skipped_lines)
        return hp_fail(err, "line %" PRIu64 ": expected %s", in->first_skipped_line, expected);
    return hp_fail(err, "the profile is empty: expected lines of %s, above zero", expected);
}
