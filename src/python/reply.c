/* A record is a marshalled tuple that holds only floats and bytes. */
#include "python/reply.h"

#include "base/buffer.h"

#include <math.h>

enum { TUPLE = '(', FLOAT = 'g', BYTES = 's' };

static bool take_tagged(struct hp_cursor *c, char tag, size_t width, uint64_t *value) {
    struct hp_cursor after = *c;
    uint64_t found;
    if (!hp_cursor_uint(&after, 1, &found) || found != (uint64_t)tag ||
        !hp_cursor_uint(&after, width, value))
        return false;
    *c = after;
    return true;
}

static bool take_bytes(struct hp_cursor *c, struct hp_str *bytes) {
    uint64_t len;
    return take_tagged(c, BYTES, 4, &len) && hp_cursor_take(c, len, bytes);
}

bool hp_next_reply(struct hp_str *encoded, struct hp_reply *r) {
    struct hp_cursor c = hp_cursor(*encoded);
    uint64_t count, bits;
    *r = (struct hp_reply){0};
    if (!take_tagged(&c, TUPLE, 4, &count) || !take_bytes(&c, &r->kind))
        return false;
    r->fields = c;
    for (struct hp_str skipped; count > 1; count--)
        if (!take_tagged(&c, FLOAT, sizeof bits, &bits) && !take_bytes(&c, &skipped))
            return false;
    r->fields.end = c.at;
    r->encoded = hp_str_head(*encoded, hp_cursor_offset(&c));
    *encoded = hp_str_from(*encoded, r->encoded.len);
    return true;
}

struct hp_str hp_reply_text(struct hp_reply *r) {
    struct hp_str text = hp_str("");
    r->mismatched |= !take_bytes(&r->fields, &text);
    return text;
}

double hp_reply_number(struct hp_reply *r) {
    uint64_t bits;
    double number = NAN;
    if (take_tagged(&r->fields, FLOAT, sizeof bits, &bits))
        memcpy(&number, &bits, sizeof number);
    else
        r->mismatched = true;
    return number;
}

void hp_reply_warn(struct hp_reply *r, hp_warnings *warnings, const char *path) {
    char *id = hp_str_copy(hp_reply_text(r));
    struct hp_str message = hp_reply_text(r);
    hp_warn(warnings, id, "%s: %.*s", path, HP_STR_ARG(message));
    free(id);
}
