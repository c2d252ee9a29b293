/* Decodes the records that scripts/records.py encodes. A record has a kind, and fields that are
 * taken in the order in which the script gave them:
 *
 *   out.add("frame", "main", 9)      if (hp_reply_is(r, "frame")) {
 *                                        struct hp_str name = hp_reply_text(r);
 *                                        double line = hp_reply_number(r);
 */
#ifndef HP_PYTHON_REPLY_H
#define HP_PYTHON_REPLY_H

#include "base/cursor.h"
#include "base/warning.h"

struct hp_reply {
    struct hp_str kind;
    struct hp_str encoded; /* the whole record, to pass on to another process */
    struct hp_cursor fields;
    bool mismatched; /* a field that was taken is missing or of another type */
};

/* Takes the first record off `encoded`. False at the end, and for a record that is cut short. */
bool hp_next_reply(struct hp_str *encoded, struct hp_reply *r);

static inline bool hp_reply_is(const struct hp_reply *r, const char *kind) {
    return hp_str_is(r->kind, kind);
}

static inline bool hp_reply_has_more(const struct hp_reply *r) {
    return !r->mismatched && hp_cursor_left(&r->fields) > 0;
}

/* Text as UTF-8, or bytes. Borrowed from the record, and not NUL-terminated. */
struct hp_str hp_reply_text(struct hp_reply *r);

/* NAN for None. Whether it is in range is for the caller to check. */
double hp_reply_number(struct hp_reply *r);

static inline bool hp_reply_flag(struct hp_reply *r) {
    return hp_reply_number(r) > 0;
}

/* Adds a record of an id and a message, which is about the input at `path`. */
void hp_reply_warn(struct hp_reply *r, hp_warnings *warnings, const char *path);

/* For a field that was an array("d"), which may lie at any alignment. */
static inline double hp_double_at(struct hp_str array, size_t index) {
    double value;
    memcpy(&value, array.at + index * sizeof value, sizeof value);
    return value;
}

#endif
