#include "base/str.h"

#include "base/locale.h"

#include <math.h>
#include <stdlib.h>

bool hp_str_skip(struct hp_str *s, const char *prefix) {
    if (!hp_str_starts(*s, prefix))
        return false;
    *s = hp_str_from(*s, strlen(prefix));
    return true;
}

bool hp_str_drop(struct hp_str *s, const char *suffix) {
    if (!hp_str_ends(*s, suffix))
        return false;
    s->len -= strlen(suffix);
    return true;
}

ptrdiff_t hp_str_find(struct hp_str s, const char *needle) {
    const char *found = s.len ? memmem(s.at, s.len, needle, strlen(needle)) : NULL;
    return found ? found - s.at : -1;
}

ptrdiff_t hp_str_find_last(struct hp_str s, const char *needle) {
    size_t len = strlen(needle);
    for (ptrdiff_t i = (ptrdiff_t)s.len - (ptrdiff_t)len; i >= 0; i--)
        if (s.at[i] == needle[0] && memcmp(s.at + i, needle, len) == 0)
            return i;
    return -1;
}

static struct hp_str trim_start(struct hp_str s) {
    size_t start = 0;
    while (start < s.len && hp_is_space(s.at[start]))
        start++;
    return hp_str_from(s, start);
}

struct hp_str hp_str_trim(struct hp_str s) {
    return hp_str_trim_end(trim_start(s));
}

struct hp_str hp_str_word(struct hp_str *rest) {
    struct hp_str s = trim_start(*rest);
    size_t len = 0;
    while (len < s.len && !hp_is_space(s.at[len]))
        len++;
    *rest = hp_str_from(s, len);
    return hp_str_head(s, len);
}

struct hp_str hp_str_field(struct hp_str *rest, char separator) {
    const char *end = rest->len ? memchr(rest->at, separator, rest->len) : NULL;
    struct hp_str field = end ? hp_str_head(*rest, (size_t)(end - rest->at)) : *rest;
    *rest = hp_str_from(*rest, field.len + 1);
    return field;
}

bool hp_str_to_u64(struct hp_str s, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < s.len; i++)
        if (!hp_is_digit(s.at[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(s.at[i] - '0'), &sum))
            return false;
    *value = sum;
    return s.len > 0;
}

bool hp_str_to_double(struct hp_str s, double *value) {
    uint64_t whole;
    if (hp_str_to_u64(s, &whole)) {
        *value = (double)whole;
        return true;
    }
    char text[400];
    if (!s.len || s.len >= sizeof text)
        return false;
    memcpy(text, s.at, s.len);
    text[s.len] = '\0';
    /* strtod alone would also take "nan", "inf" and hexadecimal. */
    if (strspn(text, "0123456789.eE+-") != s.len)
        return false;
    char *end;
    *value = strtod_l(text, &end, hp_plain_locale());
    return *end == '\0' && isfinite(*value);
}

static bool glob_one(struct hp_str pattern, struct hp_str text) {
    size_t p = 0, t = 0, after_star = 0, resume = 0;
    while (t < text.len) {
        if (p < pattern.len && pattern.at[p] == '*') {
            after_star = ++p;
            resume = t;
        } else if (p < pattern.len && pattern.at[p] == text.at[t]) {
            p++;
            t++;
        } else if (after_star) {
            p = after_star;
            t = ++resume;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.at[p] == '*')
        p++;
    return p == pattern.len;
}

bool hp_glob(const char *pattern, struct hp_str text) {
    const char *first = text.len ? text.at : "*";
    while (*pattern) {
        const char *end = pattern + strcspn(pattern, "|");
        if ((*pattern == *first || *pattern == '*') &&
            glob_one((struct hp_str){pattern, (size_t)(end - pattern)}, text))
            return true;
        pattern = *end ? end + 1 : end;
    }
    return false;
}
