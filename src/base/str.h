/* A borrowed run of bytes, not NUL-terminated, and locale-free number parsing. */
#ifndef HP_BASE_STR_H
#define HP_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct hp_str {
    const char *at;
    size_t len;
};

/* For printf's "%.*s". */
#define HP_STR_ARG(s) (int)(s).len, (s).at

static inline struct hp_str hp_str(const char *text) {
    return (struct hp_str){text, strlen(text)};
}

/* Both clamp to the length. */
static inline struct hp_str hp_str_head(struct hp_str s, size_t len) {
    return (struct hp_str){s.at, len < s.len ? len : s.len};
}

static inline struct hp_str hp_str_from(struct hp_str s, size_t start) {
    start = start < s.len ? start : s.len;
    return (struct hp_str){start ? s.at + start : s.at, s.len - start};
}

static inline bool hp_str_same(struct hp_str a, struct hp_str b) {
    return a.len == b.len && (!a.len || memcmp(a.at, b.at, a.len) == 0);
}

static inline bool hp_str_is(struct hp_str s, const char *text) {
    return hp_str_same(s, hp_str(text));
}

static inline bool hp_str_starts(struct hp_str s, const char *prefix) {
    return hp_str_is(hp_str_head(s, strlen(prefix)), prefix);
}

static inline bool hp_str_ends(struct hp_str s, const char *suffix) {
    size_t len = strlen(suffix);
    return s.len >= len && hp_str_is(hp_str_from(s, s.len - len), suffix);
}

static inline bool hp_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool hp_is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline bool hp_is_alphanumeric(char c) {
    return hp_is_letter(c) || hp_is_digit(c);
}

static inline bool hp_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Remove the prefix or suffix if it is there, and say whether it was. */
bool hp_str_skip(struct hp_str *s, const char *prefix);
bool hp_str_drop(struct hp_str *s, const char *suffix);

/* The offset of the first or last occurrence, or -1. */
ptrdiff_t hp_str_find(struct hp_str s, const char *needle);
ptrdiff_t hp_str_find_last(struct hp_str s, const char *needle);

static inline bool hp_str_has(struct hp_str s, const char *needle) {
    return hp_str_find(s, needle) >= 0;
}

static inline struct hp_str hp_str_trim_end(struct hp_str s) {
    while (s.len && hp_is_space(s.at[s.len - 1]))
        s.len--;
    return s;
}

struct hp_str hp_str_trim(struct hp_str s);

/* Takes the next run of non-blank bytes off `rest`; empty at the end. */
struct hp_str hp_str_word(struct hp_str *rest);

/* Takes everything before the next `separator` off `rest`, and the separator too. */
struct hp_str hp_str_field(struct hp_str *rest, char separator);

/* The whole of `s` must be the number. A double is decimal, finite, and may have a sign. */
bool hp_str_to_u64(struct hp_str s, uint64_t *value);
bool hp_str_to_double(struct hp_str s, double *value);

/* Matches the whole of `text`; `*` stands for any run of bytes and `|` separates alternatives. */
bool hp_glob(const char *pattern, struct hp_str text);

#endif
