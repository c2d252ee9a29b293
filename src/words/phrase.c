#include "words/phrase.h"

#include "base/utf8.h"
#include "model/path.h"
#include "rules/match.h"
#include "rules/plumbing.h"

#include <stdio.h>

/* Four bytes a character at worst, so that this many always fit a phrase. */
enum { MAX_WIDTH = sizeof(struct hp_phrase) / 4 - 1 };

size_t hp_width(struct hp_str text) {
    size_t width = 0;
    for (; text.len; width++)
        hp_utf8_next(&text);
    return width;
}

static struct hp_str skip_characters(struct hp_str text, size_t count) {
    while (count-- && text.len)
        hp_utf8_next(&text);
    return text;
}

struct hp_phrase hp_fit(struct hp_str text, size_t width) {
    struct hp_phrase fitted;
    hp_buffer printable = {0};
    hp_add_printable(&printable, text);
    text = hp_buffer_str(&printable);
    size_t length = hp_width(text);
    if (length <= width && text.len < sizeof fitted.at) {
        memcpy(fitted.at, text.at, text.len + 1);
    } else {
        width = width < 5 ? 5 : width > MAX_WIDTH ? MAX_WIDTH : width;
        size_t head = (width - 3) / 2, tail = width - 3 - head;
        snprintf(fitted.at, sizeof fitted.at, "%.*s...%s",
                 (int)(text.len - skip_characters(text, head).len), text.at,
                 skip_characters(text, length - tail).at);
    }
    free(printable.at);
    return fitted;
}

struct hp_phrase hp_phrase(const char *format, ...) {
    hp_buffer text = {0};
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&text, format, args);
    va_end(args);
    struct hp_phrase phrase = hp_fit(hp_buffer_str(&text), SIZE_MAX);
    free(text.at);
    return phrase;
}

struct hp_phrase hp_percent(double fraction) {
    return isnan(fraction) ? hp_phrase("-") : hp_phrase("%.1f%%", fraction * 100);
}

struct hp_phrase hp_count(double count) {
    if (isnan(count))
        return hp_phrase("-");
    struct hp_phrase digits = hp_phrase("%.0f", fabs(count)), grouped = {{count < 0 ? '-' : 0}};
    size_t len = strlen(digits.at), out = count < 0;
    for (size_t i = 0; i < len; i++) {
        if (i && (len - i) % 3 == 0)
            grouped.at[out++] = ',';
        grouped.at[out++] = digits.at[i];
    }
    return grouped;
}

struct hp_phrase hp_times(double count) {
    return count == 1 ? hp_phrase("once") : hp_phrase("%s times", hp_count(count).at);
}

/* Three significant digits. */
static struct hp_phrase rounded(double value, const char *unit) {
    if (fabs(value) >= 999.5)
        return hp_phrase("%s%s", hp_count(value).at, unit);
    return hp_phrase("%.*f%s", fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0, value, unit);
}

static struct hp_phrase scaled(double value, const char *const units[4]) {
    size_t step = 0;
    for (value /= 1000; fabs(value) >= 999.5 && step < 3; step++)
        value /= 1000;
    return rounded(value, units[step]);
}

struct hp_phrase hp_ratio(double ratio) {
    return hp_phrase("%.*fx", ratio >= 10 ? 0 : ratio >= 2 ? 1 : 2, ratio);
}

struct hp_phrase hp_bytes(double bytes) {
    static const char *const units[] = {" kB", " MB", " GB", " TB"};
    if (isnan(bytes))
        return hp_phrase("-");
    return fabs(bytes) < 1000 ? hp_phrase("%.0f B", bytes) : scaled(bytes, units);
}

struct hp_phrase hp_seconds(double seconds) {
    if (isnan(seconds) || seconds == 0)
        return hp_phrase(isnan(seconds) ? "-" : "0 s");
    if (fabs(seconds) >= 0.9995)
        return rounded(seconds, " s");
    return fabs(seconds) >= 0.0009995 ? rounded(seconds * 1e3, " ms")
                                      : rounded(seconds * 1e6, " us");
}

struct hp_phrase hp_amount(const struct hp_profile *p, hp_weight weight) {
    static const char *const units[] = {"k", "M", "G", "T"};
    const char *unit = p->measure.unit;
    if (hp_is_timed(p) || isnan(weight))
        return hp_seconds(hp_value(p, weight));
    if (strcmp(unit, "bytes") == 0)
        return hp_bytes(weight);
    if (strcmp(unit, "percent") == 0)
        return hp_percent(weight / 100);
    struct hp_phrase number = fabs(weight) >= 1e6       ? scaled(weight, units)
                              : weight == floor(weight) ? hp_count(weight)
                                                        : rounded(weight, "");
    if (strcmp(unit, "count") == 0)
        return number;
    struct hp_str name = hp_str(weight == 1 && strcmp(unit, "samples") == 0 ? "sample" : unit);
    const char *modifiers = strrchr(name.at, ':'); /* as in cycles:uppp */
    if (modifiers && !modifiers[1 + strspn(modifiers + 1, "ukhIGHpPSDW")])
        name.len = (size_t)(modifiers - name.at);
    return hp_phrase("%s %.*s", number.at, HP_STR_ARG(name));
}

bool hp_bounds_meet(const struct hp_profile *p, struct hp_cost cost) {
    return cost.certainty == HP_EXACT ||
           (cost.certainty == HP_BOUNDED && strcmp(hp_percent(hp_share(p, cost.low)).at,
                                                   hp_percent(hp_share(p, cost.high)).at) == 0);
}

/* Rounded down, so that the printed bound is still true. */
static struct hp_phrase lower_bound(const struct hp_profile *p, hp_weight low) {
    return hp_percent(floor(hp_share(p, low) * 1000 + 1e-6) / 1000);
}

struct hp_phrase hp_cost_in_words(const struct hp_profile *p, struct hp_cost cost) {
    struct hp_phrase share = hp_percent(hp_share(p, cost.value));
    if (hp_bounds_meet(p, cost))
        return share;
    if (cost.certainty == HP_AT_LEAST)
        return hp_phrase("at least %s", lower_bound(p, cost.low).at);
    if (cost.certainty == HP_ESTIMATE)
        return hp_phrase("roughly %s", share.at);
    if (hp_share(p, cost.high - cost.low) < 0.001)
        return hp_phrase("about %s", share.at);
    return hp_phrase("about %s (%s to %s)", share.at, hp_percent(hp_share(p, cost.low)).at,
                     hp_percent(hp_share(p, cost.high)).at);
}

struct hp_phrase hp_cost_in_brief(const struct hp_profile *p, struct hp_cost cost) {
    if (cost.certainty == HP_AT_LEAST)
        return hp_phrase(">=%s", lower_bound(p, cost.low).at);
    return hp_phrase("%s%s", hp_bounds_meet(p, cost) ? "" : "~",
                     hp_percent(hp_share(p, cost.value)).at);
}

struct hp_phrase hp_short_name(const struct hp_profile *p, hp_function_id f) {
    if (hp_kind_of(p, f) != HP_BUILTIN)
        return hp_fit(hp_name_of(p, f), MAX_WIDTH);
    hp_buffer name = {0};
    hp_builtin_name(p, f, &name);
    struct hp_phrase phrase = hp_fit(hp_buffer_str(&name), MAX_WIDTH);
    free(name.at);
    return phrase;
}

struct hp_phrase hp_short_module(struct hp_str module) {
    ptrdiff_t tag = hp_str_find(module, ".cpython-");
    return tag > 0 ? hp_phrase("%.*s.so", (int)tag, module.at) : hp_fit(module, 40);
}

struct hp_phrase hp_location(const struct hp_profile *p, hp_function_id f, uint32_t line) {
    struct hp_str file = hp_file_of(p, f), base = hp_path_base(file);
    if (hp_kind_of(p, f) == HP_BUILTIN || !file.len)
        return hp_short_module(hp_module_of(p, f));
    if (hp_str_skip(&base, "<frozen "))
        hp_str_drop(&base, ">");
    /* These base names say nothing without their package. */
    if (hp_glob("__init__.py|__main__.py|main.py|base.py|core.py|utils.py|_parser.py", base))
        base = hp_str_from(file, (size_t)(hp_path_base(hp_path_directory(file)).at - file.at));
    line = line ? line : hp_line_of(p, f);
    struct hp_phrase name = hp_fit(base, MAX_WIDTH);
    return line ? hp_phrase("%s:%u", name.at, line) : name;
}

struct hp_phrase hp_title(const struct hp_profile *p, hp_function_id f, uint32_t line) {
    struct hp_phrase name = hp_fit(hp_str(hp_short_name(p, f).at), 70);
    struct hp_phrase location = hp_location(p, f, line);
    return location.at[0] ? hp_phrase("%s (%s)", name.at, location.at) : name;
}

struct hp_phrase hp_callee_name(const struct hp_profile *p, hp_function_id f) {
    struct hp_phrase name = hp_fit(hp_str(hp_short_name(p, f).at), 48);
    if (hp_kind_of(p, f) != HP_PYTHON || !hp_file_of(p, f).len)
        return hp_phrase("`%s`", name.at);
    return hp_phrase("`%s` (%s)", name.at, hp_location(p, f, 0).at);
}

struct hp_phrase hp_module_name(const struct hp_profile *p, hp_function_id body) {
    if (!hp_is_module(p, body))
        return hp_fit(hp_name_of(p, body), 40);
    struct hp_place place = hp_path_place(hp_file_of(p, body));
    hp_buffer name = {0};
    hp_path_normalize(place.relative, &name);
    struct hp_str path = hp_buffer_str(&name);
    if (!hp_str_drop(&path, "/__init__.py"))
        hp_str_drop(&path, ".py");
    if (hp_str_starts(path, "/") || hp_str_has(path, ":"))
        path = hp_path_base(path);
    for (char *slash = name.at; (slash = strchr(slash, '/'));)
        *slash = '.';
    struct hp_phrase phrase = hp_fit(path, 40);
    free(name.at);
    return phrase;
}
