/*   my app 12 4242/4243 [001] U  1421.499923:    2004008 cpu-clock:u:
 *   command   thread    cpu   misc  time          period  event
 *               115a leaf+0x11 (/srv/app)
 *     app.c:5
 *
 * Any field can be missing and a command can hold anything, so a header is read outwards from its
 * time, or else its event. Bare numbers are told apart by the width that perf pads them to. */
#include "read/perf/line.h"

#include "read/scan.h"
#include "read/symbol.h"

/* Each includes the space before it. */
enum { THREAD_WIDTH = 6, PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17, COMMAND_WIDTH = 17 };

/* The fields before a time or an event are short; this keeps a search off long symbols. */
enum { ANCHOR_WORDS = 16, ANCHOR_BYTES = 160 };

static bool is_decimal(struct hp_str s) {
    hp_str_skip(&s, "-");
    return s.len && hp_leading_digits(s) == s.len;
}

static bool ends_in(struct hp_str s, char c) {
    return s.len && s.at[s.len - 1] == c;
}

static struct hp_str before(struct hp_str text, struct hp_str part) {
    return hp_str_head(text, (size_t)(part.at - text.at));
}

static bool is_time(struct hp_str word) {
    size_t whole = hp_leading_digits(word);
    if (!whole || word.len < whole + 3 || word.at[whole] != '.' || !ends_in(word, ':'))
        return false;
    return whole + hp_leading_digits(hp_str_from(word, whole + 1)) + 2 == word.len;
}

static bool is_event(struct hp_str word) {
    return word.len > 1 && ends_in(word, ':') && word.at[word.len - 2] != ':';
}

static bool is_thread(struct hp_str word) {
    return is_decimal(hp_str_field(&word, '/')) && (!word.len || is_decimal(word));
}

static bool is_cpu(struct hp_str word) {
    return word.len > 2 && word.at[0] == '[' && ends_in(word, ']') &&
           is_decimal((struct hp_str){word.at + 1, word.len - 2});
}

static bool is_misc(struct hp_str word) {
    for (size_t i = 0; i < word.len; i++)
        if (!word.at[i] || !strchr("KUHGgMESp", word.at[i]))
            return false;
    return word.len && word.len < 4;
}

static bool is_time_of_day(struct hp_str word) {
    return word.len >= 8 && hp_is_digit(word.at[0]) && hp_glob("*:*:*|*-*-*", word);
}

/* The object is in the last parentheses; symbols and paths can hold some of their own. */
static struct hp_str take_object(struct hp_str *text) {
    size_t open = text->len, depth = 0;
    if (!ends_in(*text, ')'))
        return hp_str("");
    do {
        open--;
        depth += text->at[open] == ')';
        depth -= text->at[open] == '(';
    } while (depth && open);
    if (depth || (open && text->at[open - 1] != ' ')) {
        ptrdiff_t path = hp_str_find_last(*text, " (/");
        if (path < 0)
            return hp_str("");
        open = (size_t)path + 1;
    }
    struct hp_str object = {text->at + open + 1, text->len - open - 2};
    *text = hp_str_trim_end(hp_str_head(*text, open));
    return object;
}

bool hp_perf_read_frame(struct hp_str text, struct hp_perf_frame *frame) {
    *frame = (struct hp_perf_frame){.digits = hp_str_word(&text)};
    if (frame->digits.len > 16 || !hp_is_hex(frame->digits))
        return false;
    for (size_t i = 0; i < frame->digits.len; i++) {
        char c = frame->digits.at[i];
        frame->address = frame->address << 4 | (uint64_t)(hp_is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    text = hp_str_trim(text);
    frame->object = take_object(&text);
    frame->inlined = hp_str_is(frame->object, "inlined");
    if (frame->inlined)
        frame->object.len = 0;
    frame->symbol = hp_symbol_without_offset(text);
    return true;
}

/* Without its tab, a frame must not be mistaken for prose such as "a bad day". */
static bool is_plainly_frame(struct hp_str text, const struct hp_perf_frame *frame) {
    return frame->object.len || frame->inlined || hp_str_has(text, "+0x") ||
           before(text, frame->digits).len + frame->digits.len >= ADDRESS_WIDTH - 1;
}

static bool is_extra(struct hp_str word) {
    return word.len > 4 && (word.at[3] == ':' || word.at[4] == ':' || word.at[1] == 'x') &&
           hp_glob("ABI:*|ilen:|insn:|0x*/0x*", word);
}

/* Trace text and a data address come before the sample's own address; registers come after. */
struct hp_str hp_perf_find_place(struct hp_str tail) {
    struct hp_str place = {tail.at, 0};
    const char *start = NULL, *end = tail.at;
    bool has_object = false;
    for (struct hp_str rest = tail, word; (word = hp_str_word(&rest)).len && !is_extra(word);) {
        if (rest.at - end >= ADDRESS_WIDTH && word.len <= 16 && hp_is_hex(word)) {
            if (has_object && !hp_str_has(rest, "("))
                break;
            start = end;
        }
        has_object = start && ends_in(word, ')');
        end = rest.at;
    }
    if (start)
        return (struct hp_str){start, (size_t)(end - start)};
    struct hp_perf_frame frame;
    tail.len = (size_t)(end - tail.at);
    return hp_perf_read_frame(tail, &frame) && is_plainly_frame(tail, &frame) ? tail : place;
}

/* Reads the fields up to the time, from the right. */
static void read_task(struct hp_str text, bool anchored, struct hp_perf_line *line) {
    struct hp_str rest = text = hp_str_trim_end(text), word = hp_last_word(&rest);
    for (int i = 0; i < 2 && is_time_of_day(word); i++) {
        text = rest;
        word = hp_last_word(&rest);
    }
    if (is_misc(word) && rest.len) {
        text = rest;
        word = hp_last_word(&rest);
    }
    if (is_cpu(word)) {
        text = rest;
        word = hp_last_word(&rest);
    }
    line->has_thread =
        is_thread(word) && (anchored || !rest.len || text.len - rest.len >= THREAD_WIDTH);
    line->command = hp_str_trim(line->has_thread ? rest : text);
}

static void read_task_and_period(struct hp_str text, bool anchored, struct hp_perf_line *line) {
    struct hp_str rest = text = hp_str_trim_end(text), word = hp_last_word(&rest);
    line->has_period =
        text.len - rest.len + !rest.len >= PERIOD_WIDTH && hp_str_to_u64(word, &line->period);
    read_task(line->has_period ? rest : text, anchored && !line->has_period, line);
}

static enum hp_perf_line_kind read_after_time(struct hp_str text, struct hp_perf_line *line) {
    struct hp_str rest = text, word = hp_str_word(&rest), further = rest;
    struct hp_str next = hp_str_word(&further);
    if (is_decimal(word)) {
        if (is_event(next) ||
            (text.len - rest.len < ADDRESS_WIDTH && (!next.len || hp_is_hex(next)))) {
            if (!hp_str_to_u64(word, &line->period))
                return HP_PERF_UNKNOWN;
            line->has_period = true;
            text = rest;
            word = next;
            rest = further;
        }
    }
    if (hp_str_starts(word, "PERF_RECORD_"))
        return HP_PERF_BREAK;
    if (hp_str_is(word, "metric:"))
        return HP_PERF_EXTRA;
    if (is_event(word) && !is_extra(word)) {
        line->event = hp_str_head(word, word.len - 1);
        text = rest;
    } else if (word.len && !hp_is_hex(word) && !is_extra(word)) {
        return HP_PERF_UNKNOWN;
    }
    line->tail = text;
    return HP_PERF_HEADER;
}

/* A command such as "gunicorn: worker" also has a word that ends in a colon. */
static bool read_around_event(struct hp_str text, struct hp_perf_line *line) {
    struct hp_str rest = text;
    for (int i = 0; i < ANCHOR_WORDS && rest.len; i++) {
        struct hp_str word = hp_str_word(&rest), event = hp_str_head(word, word.len - 1);
        if (!is_event(word))
            continue;
        struct hp_str place = hp_perf_find_place(rest);
        bool tracepoint = hp_str_has(event, ":") && !hp_str_has(event, "::");
        struct hp_str further = rest, next = hp_str_word(&further);
        if (!tracepoint && next.len && (place.at != rest.at || !place.len) && !is_extra(next))
            continue;
        read_task_and_period(before(text, word), true, line);
        line->event = event;
        line->tail = rest;
        return line->command.len < COMMAND_WIDTH;
    }
    return false;
}

/* Empty when there is none. Going from colon to colon is much faster than from word to word. */
static struct hp_str find_time(struct hp_str text) {
    struct hp_str rest = hp_str_head(text, ANCHOR_BYTES);
    for (const char *colon; rest.len && (colon = memchr(rest.at, ':', rest.len));) {
        size_t end = (size_t)(colon - text.at) + 1;
        struct hp_str start = hp_str_head(text, end), word = hp_last_word(&start);
        if (is_time(word) && (end == text.len || hp_is_space(text.at[end])))
            return word;
        rest = hp_str_from(rest, (size_t)(colon - rest.at) + 1);
    }
    return hp_str_head(text, 0);
}

static enum hp_perf_line_kind read_header(struct hp_str text, struct hp_perf_line *line) {
    struct hp_str time = find_time(text), task = before(text, time);
    if (time.len) {
        line->has_time = true;
        read_task(task, true, line);
        return read_after_time(hp_str_from(text, task.len + time.len), line);
    }
    if (hp_str_has(hp_str_head(text, ANCHOR_BYTES), "PERF_RECORD_"))
        return HP_PERF_BREAK;
    return read_around_event(text, line) ? HP_PERF_HEADER : HP_PERF_UNKNOWN;
}

static enum hp_perf_line_kind read_loose_header(struct hp_str text, struct hp_perf_line *line) {
    *line = (struct hp_perf_line){.tail = hp_perf_find_place(text)};
    read_task_and_period(line->tail.len ? before(text, line->tail) : text, false, line);
    return line->command.len < COMMAND_WIDTH ? HP_PERF_HEADER : HP_PERF_UNKNOWN;
}

/* "  app.c:5", "  ??:0 (inlined)" or "  libc.so.6[2724a]". */
static bool read_source(struct hp_str text, struct hp_perf_line *line) {
    if (text.len < 3 || !hp_str_starts(text, "  ") || text.at[2] == ' ')
        return false;
    text = hp_str_trim(text);
    line->frame.inlined = hp_str_drop(&text, " (inlined)");
    size_t len = text.len;
    while (text.len && (hp_is_digit(text.at[text.len - 1]) || ends_in(text, '?')))
        text.len--;
    return line->frame.inlined || (text.len < len ? ends_in(text, ':') || ends_in(text, '+')
                                                  : ends_in(text, ']') && !hp_str_has(text, " ["));
}

enum hp_perf_line_kind hp_perf_read_line(struct hp_str text, bool loose,
                                         struct hp_perf_line *line) {
    struct hp_str rest = text, first = hp_str_word(&rest);
    *line = (struct hp_perf_line){.tail = {text.at, 0}};
    if (!first.len || text.at[0] == '#' || hp_str_starts(text, "```"))
        return HP_PERF_BREAK;
    if (text.at[0] == '\t' && hp_perf_read_frame(text, &line->frame))
        return HP_PERF_FRAME;
    if (text.at[0] == '|' || is_extra(first))
        return HP_PERF_EXTRA;
    enum hp_perf_line_kind kind = read_header(text, line);
    if (kind != HP_PERF_UNKNOWN || line->has_time)
        return kind;
    if (read_source(text, line))
        return HP_PERF_SOURCE;
    if (loose)
        return text.at[0] == '\t' ? HP_PERF_UNKNOWN : read_loose_header(text, line);
    return hp_perf_read_frame(text, &line->frame) && is_plainly_frame(text, &line->frame)
               ? HP_PERF_FRAME
               : HP_PERF_UNKNOWN;
}
