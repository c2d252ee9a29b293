/* Text with a pickle in each line, as database clients print it.
 *
 *      key    |     value             1) "\x80\x04\x95..."         cart:1,gASVBQAA...
 *   ----------+---------------        2) "\x80\x04\x95..."         cart:2,gASVCQAA...
 *    cart:1   | \x80049505...
 */
#include "io/codec.h"
#include "store/readers.h"

enum { MOST_FIELDS = 64, SAMPLED_LINES = 20, WIDE_HEADING = 50000 };

static bool is_separator(char c) {
    return c == '|' || c == '\t' || c == ',' || c == ')';
}

static size_t field_length(struct hp_str text) {
    size_t len = 0;
    while (len < text.len && !is_separator(text.at[len]))
        len++;
    return len;
}

/* Takes the line's first pickle. The key is the first field, if the pickle is not. */
static bool find_value(struct hp_str line, struct hp_str *key, struct hp_str *value) {
    *key = hp_str("");
    for (int field = 0; line.len && field < MOST_FIELDS; field++) {
        *value = hp_str_trim(line);
        size_t len = field_length(line);
        if (hp_is_pickle_as_text(*value)) {
            bool is_quoted = hp_glob("b'*|b\"*|'*|\"*|{*|[*", hp_str_head(*value, 2));
            *value = is_quoted ? *value : hp_str_trim(hp_str_head(line, len));
            return true;
        }
        if (!field)
            *key = hp_str_trim(hp_str_head(line, len));
        line = hp_str_from(line, len + 1);
    }
    return false;
}

/* psql pads its heading to the widest value, so the heading and its rule can be all that is seen.
 */
static bool is_wide_heading(struct hp_str head) {
    struct hp_str heading = hp_str_field(&head, '\n');
    return heading.len > WIDE_HEADING && hp_str_starts(heading, " ") &&
           hp_str_ends(heading, "        ") && (!head.len || hp_str_starts(head, "-"));
}

bool hp_has_pickle_lines(struct hp_str head) {
    if (!hp_looks_like_text(head) || hp_opcodes_likeness(head) == HP_SURELY_PICKLE)
        return false;
    struct hp_str key, value, all = hp_str_trim(head);
    if (is_wide_heading(head))
        return true;
    for (int i = 0; head.len && i < SAMPLED_LINES; i++)
        if (find_value(hp_str_field(&head, '\n'), &key, &value) && value.at > all.at)
            return true;
    return false;
}

bool hp_read_pickle_lines(struct hp_collector *c, struct hp_source *source, struct hp_error *err) {
    c->store->kind = "text with a pickle in each line";
    for (struct hp_str line, key, value; hp_source_line(source, &line);)
        if (find_value(line, &key, &value) && !hp_collect_bytes(c, hp_key(key), value))
            break;
    return hp_source_ok(source, err);
}
