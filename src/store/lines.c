/* Text with a pickle in each line, as database clients print it.
 *
 *      key    |     value          -[ RECORD 1 ]------       1) "\x80\x04..." cart:1,gASVBQAA...
 *   ----------+---------------     key   | cart:1            2) "\x80\x04..." cart:2,gASVCQAA...
 *    cart:1   | \x80049505...      value | \x80049505...
 */
#include "io/codec.h"
#include "store/readers.h"

#include <inttypes.h>

enum { MOST_FIELDS = 64, SAMPLED_LINES = 20, WIDE_HEADING = 50000, BASE64_LINE = 76 };

#define BOX_BAR "\xe2\x94\x82"

/* Of the separator that starts the text, or 0. */
static size_t separator_length(struct hp_str text) {
    char c = text.at[0];
    return c == '|' || c == '\t' || c == ',' || c == ')'     ? 1
           : c == BOX_BAR[0] && hp_str_starts(text, BOX_BAR) ? strlen(BOX_BAR)
                                                             : 0;
}

static struct hp_str take_field(struct hp_str *rest) {
    size_t len = 0, separator = 0;
    while (len < rest->len && !(separator = separator_length(hp_str_from(*rest, len))))
        len++;
    struct hp_str field = hp_str_head(*rest, len);
    *rest = hp_str_from(*rest, len + separator);
    return hp_str_trim(field);
}

/* Takes fields off the line up to a pickle, or with `any_bytes` up to any bytea. */
static bool take_value(struct hp_str *rest, int *column, bool any_bytes, struct hp_str *value) {
    while (rest->len && ++*column <= MOST_FIELDS) {
        struct hp_str all = hp_str_trim(*rest);
        *value = take_field(rest);
        if (value->len && hp_is_pickle_as_text(all)) {
            if (hp_glob("b'*|b\"*|'*|\"*|{*|[*",
                        hp_str_head(all, 2))) { /* It may have separators. */
                *value = all;
                rest->len = 0;
            }
            return true;
        }
        if (any_bytes && hp_glob("\\x*|\\\\x*", hp_str_head(*value, 3)))
            return true;
    }
    return false;
}

/* The first field of what precedes a value. Only the separator before the value can end it. */
static struct hp_str first_field(struct hp_str before) {
    static const char *const separators[] = {" | ", BOX_BAR, "|",  "\t",         ",",
                                             ", ",  ")",     ") ", (BOX_BAR " ")};
    for (size_t i = 0; i < HP_COUNT(separators); i++) {
        if (!hp_str_ends(before, separators[i]))
            continue;
        bool is_quoted = hp_str_skip(&before, "\"");
        (void)(hp_str_skip(&before, "| ") || hp_str_skip(&before, BOX_BAR)); /* a border */
        ptrdiff_t end = hp_str_find(before, is_quoted ? "\"," : separators[i]);
        return hp_str_trim(hp_str_head(before, (size_t)end));
    }
    return take_field(&before);
}

/* psql pads a heading to the widest value, so the heading and its rule can be all that is seen. */
static bool is_wide_heading(struct hp_str head) {
    struct hp_str heading = hp_str_field(&head, '\n');
    if (heading.len <= WIDE_HEADING)
        return false;
    return hp_glob("+-*--|-[ RECORD 1 ]*--", heading) ||
           (hp_str_starts(heading, " ") && hp_str_ends(heading, "        "));
}

static bool is_sql_dump(struct hp_str head) {
    return hp_str_starts(head, "--\n-- PostgreSQL database dump\n");
}

bool hp_has_pickle_lines(struct hp_str head) {
    if (!hp_looks_like_text(head) || hp_opcodes_likeness(head) == HP_SURELY_PICKLE)
        return false;
    if (is_wide_heading(head) || is_sql_dump(head))
        return true;
    const char *start = hp_str_trim(head).at;
    for (int i = 0; head.len && i < SAMPLED_LINES; i++) {
        struct hp_str line = hp_str_field(&head, '\n'), value;
        for (int column = 0; take_value(&line, &column, false, &value);)
            if (value.at > start)
                return true;
    }
    return false;
}

struct hp_str hp_peek_lines(struct hp_source *source, size_t least_bytes) {
    enum { MOST_BYTES = 64 << 20 };
    struct hp_str head = hp_str_head(hp_source_peek(source, least_bytes), least_bytes);
    bool is_text = hp_looks_like_text(head) && hp_opcodes_likeness(head) == HP_UNLIKE_PICKLE;
    for (size_t wanted = least_bytes; is_text && head.len == wanted && wanted < MOST_BYTES;) {
        int lines = 0;
        for (struct hp_str rest = head; rest.len && lines <= SAMPLED_LINES; lines++)
            hp_str_field(&rest, '\n');
        if (lines > SAMPLED_LINES)
            break;
        wanted *= 4;
        head = hp_str_head(hp_source_peek(source, wanted), wanted);
    }
    return head;
}

/* Unaligned, records have no heading: the first column's name comes again after an empty line. */
static bool has_records(struct hp_str head) {
    ptrdiff_t gap = hp_str_find(head, "\n\n"), bar = hp_str_find(head, "|");
    return hp_str_starts(head, "-[ RECORD 1 ]") ||
           (bar > 0 && bar < gap &&
            hp_str_same(hp_str_head(hp_str_from(head, (size_t)gap + 2), (size_t)bar + 1),
                        hp_str_head(head, (size_t)bar + 1)));
}

struct rows {
    struct hp_collector *c;
    bool has_records; /* a line for each column */
    hp_buffer key, member;
    int lines, values; /* of the row so far */
};

/* A row's further values are told apart by their column. */
static bool collect_line(struct rows *r, struct hp_str line, struct hp_error *err) {
    struct hp_str rest = line, value;
    for (int column = 0; !r->c->store->is_cut && take_value(&rest, &column, true, &value);) {
        struct hp_str first = first_field(hp_str_head(line, (size_t)(value.at - line.at)));
        if (!r->values && !r->has_records)
            hp_buffer_add(&r->key, first);
        r->member.len = 0;
        if (r->values++ && r->has_records)
            hp_buffer_add(&r->member, first);
        else if (r->values > 1)
            hp_buffer_printf(&r->member, "column %d", column);
        uint64_t unreadable = r->c->unreadable;
        hp_collect_bytes(r->c, (struct hp_key){hp_buffer_str(&r->key), hp_buffer_str(&r->member)},
                         value);
        if (r->c->unreadable > unreadable && value.len - hp_str_ends(value, "+") == BASE64_LINE)
            return hp_fail(err, "a value's base64 goes on in the next line; select the bytes "
                                "themselves, without encode()");
    }
    return true;
}

static bool take_line(struct rows *r, struct hp_str line, struct hp_error *err) {
    bool is_gap = !line.len || hp_str_starts(line, "-[ RECORD ");
    if (is_gap || !r->has_records)
        r->key.len = r->lines = r->values = 0;
    if (is_gap)
        return true;
    bool ok = collect_line(r, line, err);
    if (r->has_records && !r->lines++ && !r->values) {
        take_field(&line);
        hp_buffer_add(&r->key, hp_str_trim(line));
    }
    return ok;
}

bool hp_read_pickle_lines(struct hp_collector *c, struct hp_source *source, struct hp_error *err) {
    struct rows r = {.c = c, .has_records = has_records(hp_source_peek(source, 1))};
    bool ok = true;
    c->store->kind = "text with a pickle in each line";
    for (struct hp_str line; ok && !c->store->is_cut && hp_source_line(source, &line);)
        ok = take_line(&r, line, err);
    free(r.key.at);
    free(r.member.at);
    if (!ok)
        hp_error_prefix(err, "line %" PRIu64, hp_source_line_number(source));
    return ok && hp_source_ok(source, err) &&
           (c->keys || c->request->options->key || hp_fail(err, "no line of it has a pickle"));
}
