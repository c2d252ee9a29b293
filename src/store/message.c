#include "store/message.h"

/* Of the string that starts the text, with its quotes. */
static size_t string_length(struct hp_str text) {
    size_t at = 1;
    while (at < text.len && text.at[at] != '"')
        at += text.at[at] == '\\' ? 2 : 1;
    return at < text.len ? at + 1 : text.len;
}

static struct hp_str take_value(struct hp_str *rest) {
    size_t at = 0;
    for (size_t depth = 0; at < rest->len;) {
        char c = rest->at[at];
        if (!depth && (c == ',' || c == ':' || c == '}' || c == ']'))
            break;
        depth += c == '{' || c == '[';
        depth -= c == '}' || c == ']';
        at += c == '"' ? string_length(hp_str_from(*rest, at)) : 1;
    }
    struct hp_str value = hp_str_trim(hp_str_head(*rest, at));
    *rest = hp_str_from(*rest, at);
    return value;
}

bool hp_next_member(struct hp_str *object, struct hp_str *name, struct hp_str *value) {
    if (!hp_str_skip(object, "{") && !hp_str_skip(object, ","))
        return false;
    *name = take_value(object);
    if (!hp_str_skip(name, "\"") || !hp_str_drop(name, "\"") || !hp_str_skip(object, ":"))
        return false;
    *value = take_value(object);
    return true;
}

struct hp_str hp_member(struct hp_str object, const char *name) {
    for (struct hp_str found, value; hp_next_member(&object, &found, &value);)
        if (hp_str_is(found, name))
            return value;
    return hp_str("");
}

void hp_add_unquoted(hp_buffer *out, struct hp_str string) {
    if (!hp_str_skip(&string, "\""))
        return;
    for (size_t i = 0; i + 1 < string.len; i++) {
        i += string.at[i] == '\\' && strchr("\"\\/", string.at[i + 1]);
        hp_buffer_add(out, (struct hp_str){string.at + i, 1});
    }
}

/* Among Redis' unacknowledged messages it is the first of [message, exchange, routing key]. */
static struct hp_str envelope(struct hp_str text) {
    text = hp_str_trim(text);
    hp_str_skip(&text, "[");
    return hp_str_trim(text);
}

size_t hp_message_body(struct hp_str head) {
    struct hp_str message = envelope(head), body = hp_member(message, "body");
    bool is_all_body = body.at + body.len == message.at + message.len;
    return hp_str_starts(body, "\"") &&
                   (is_all_body || hp_member(message, "content-type").len ||
                    hp_member(message, "content-encoding").len || hp_str_starts(body, "\"gA"))
               ? (size_t)(body.at - head.at)
               : 0;
}

void hp_add_message_label(hp_buffer *out, struct hp_str message) {
    enum { LONGEST = 200 };
    struct hp_str headers = hp_member(envelope(message), "headers"), id = hp_member(headers, "id");
    size_t before = out->len;
    hp_add_unquoted(out, hp_str_head(hp_member(headers, "task"), LONGEST));
    if (out->len > before && hp_str_starts(id, "\""))
        hp_buffer_add(out, hp_str(":"));
    hp_add_unquoted(out, hp_str_head(id, LONGEST));
}
