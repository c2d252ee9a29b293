#include "read/flame/title.h"

enum { LONGEST_FIGURES = 160 };

/* Digits with commas between the thousands. */
static bool to_count(struct hp_str word, double *count) {
    char digits[LONGEST_FIGURES];
    size_t len = 0;
    for (size_t i = 0; i < word.len && len < sizeof digits; i++)
        if (word.at[i] != ',')
            digits[len++] = word.at[i];
    return hp_str_to_double((struct hp_str){digits, len}, count);
}

static bool parse_amount(struct hp_str amount, struct hp_flame_title *title) {
    if (!to_count(hp_str_word(&amount), &title->count))
        return false;
    if (hp_str_skip(&amount, " sample weight,") && !to_count(hp_str_word(&amount), &title->count))
        return false;
    title->unit = hp_str_trim(amount);
    return true;
}

bool hp_parse_flame_title(struct hp_str text, struct hp_flame_title *title) {
    text = hp_str_trim(text);
    if (!hp_str_drop(&text, "%)"))
        return false;
    struct hp_str tail =
        hp_str_from(text, text.len > LONGEST_FIGURES ? text.len - LONGEST_FIGURES : 0);
    ptrdiff_t comma = hp_str_find_last(tail, ", ");
    if (comma < 0)
        return false;
    struct hp_str percentages = hp_str_from(tail, (size_t)comma + 2);
    if (!hp_str_to_double(hp_str_field(&percentages, '%'), &title->percentage))
        return false;
    /* The unit is the user's own word, and may hold brackets. */
    struct hp_str figures = hp_str_head(tail, (size_t)comma), before = figures;
    for (ptrdiff_t open; (open = hp_str_find_last(before, "(")) >= 0; before.len = (size_t)open) {
        if (parse_amount(hp_str_from(figures, (size_t)open + 1), title)) {
            title->name = hp_str_trim(hp_str_head(text, (size_t)(tail.at + open - text.at)));
            return true;
        }
    }
    return false;
}

bool hp_is_flame_root(const struct hp_flame_title *title) {
    return title->percentage == 100 && hp_glob("all|all samples", title->name);
}

struct hp_unit hp_unit_named(struct hp_str word) {
    static const struct {
        const char *words;
        struct hp_unit unit;
    } units[] = {
        {"samples|sample|Samples|CPU samples|CPU Samples", {"samples", 1}},
        {"s|sec|secs|seconds", {"seconds", 1e9}},
        {"ms|msec|msecs|millis|milliseconds", {"seconds", 1e6}},
        {"us|\xc2\xb5s|\xce\xbcs|usec|usecs|micros|microseconds", {"seconds", 1e3}},
        {"ns|nsec|nsecs|nanos|nanoseconds", {"seconds", 1}},
        {"B|bytes", {"bytes", 1}},
        {"KB|kB|KiB", {"bytes", 1024}},
        {"MB|MiB", {"bytes", 1024 * 1024}},
    };
    for (size_t i = 0; i < HP_COUNT(units); i++)
        if (hp_glob(units[i].words, word))
            return units[i].unit;
    return (struct hp_unit){"count", 1};
}
