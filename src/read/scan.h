/* Takes a line of text apart from either end. Inline, since perf's text has millions of lines. */
#ifndef HP_READ_SCAN_H
#define HP_READ_SCAN_H

#include "base/str.h"

/* How many digits it starts with. */
static inline size_t hp_leading_digits(struct hp_str s) {
    size_t count = 0;
    while (count < s.len && hp_is_digit(s.at[count]))
        count++;
    return count;
}

/* Takes the last run of non-blank bytes off `rest`, and the blanks around it. */
static inline struct hp_str hp_last_word(struct hp_str *rest) {
    struct hp_str s = hp_str_trim_end(*rest);
    size_t start = s.len;
    while (start && !hp_is_space(s.at[start - 1]))
        start--;
    *rest = hp_str_trim_end(hp_str_head(s, start));
    return hp_str_from(s, start);
}

#endif
