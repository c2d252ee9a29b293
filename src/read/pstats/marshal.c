#include "read/pstats/marshal.h"

#include <math.h>

/* The walk through a code object's constants recurses, so even a raised limit stops here. */
enum { DEEPEST = 1000 };

/* A code object does not say which Python wrote it. In a layout, 'i' is a bare 32-bit integer,
 * 'o' any object, 's' a string and 'n' the name. */
static const char *const code_layouts[] = {
    "iiiiisooossnsiss", /* 3.11 and later */
    "iiiiiisooooosnis", /* 3.8 to 3.10 */
    "iiiiisooooosnis",  /* 3.0 to 3.7 */
    "iiiisooooosnis",   /* 2.7 */
};

struct code_walk {
    const char *layout;
    unsigned depth;
};

static bool read_value(struct hp_marshal *m, struct hp_marshal_value *v, struct code_walk walk);

void hp_marshal_free(struct hp_marshal *m) {
    free(m->slots.at);
    free(m->interned.at);
}

bool hp_marshal_fail(struct hp_marshal *m, const char *at, const char *cause) {
    return hp_fail(m->err, "byte %zu: %s", (size_t)(at - m->in.start), cause);
}

static bool cut_short(struct hp_marshal *m) {
    return hp_marshal_fail(m, m->in.at, "the data ends in the middle of the profile (truncated?)");
}

static inline bool read_uint(struct hp_marshal *m, size_t width, uint64_t *value) {
    return hp_cursor_uint(&m->in, width, value) || cut_short(m);
}

static inline bool read_text(struct hp_marshal *m, size_t width, struct hp_str *text) {
    uint64_t len;
    return read_uint(m, width, &len) &&
           (hp_cursor_take(&m->in, len, text) ||
            hp_fail(m->err, "byte %zu: a string needs %zu bytes, %zu remain (truncated?)",
                    hp_cursor_offset(&m->in), (size_t)len, hp_cursor_left(&m->in)));
}

static bool read_count(struct hp_marshal *m, size_t width, struct hp_marshal_value *v) {
    uint64_t count;
    if (!read_uint(m, width, &count))
        return false;
    v->count = (uint32_t)count;
    v->text.at = m->in.at;
    return count <= hp_cursor_left(&m->in) || cut_short(m);
}

/* A sign and length, then digits of 15 bits. */
static bool read_long(struct hp_marshal *m, double *number) {
    uint64_t bits, digit;
    if (!read_uint(m, 4, &bits))
        return false;
    int64_t len = (int32_t)bits;
    *number = 0;
    for (int64_t i = 0; i < llabs(len); i++) {
        if (!read_uint(m, 2, &digit))
            return false;
        *number += ldexp((double)digit, i < 100 ? (int)i * 15 : 1500);
    }
    *number = len < 0 ? -*number : *number;
    return true;
}

static bool read_number(struct hp_marshal *m, unsigned type, double *number) {
    uint64_t bits;
    struct hp_str text;
    if (type == 'l')
        return read_long(m, number);
    if (type == 'f') {
        if (!read_text(m, 1, &text))
            return false;
        if (!hp_str_to_double(text, number))
            *number = NAN;
        return true;
    }
    if (!read_uint(m, type == 'i' ? 4 : 8, &bits))
        return false;
    if (type == 'g')
        memcpy(number, &bits, sizeof *number);
    else
        *number = type == 'i' ? (double)(int32_t)bits : (double)(int64_t)bits;
    return true;
}

static bool read_reference(struct hp_marshal *m, unsigned type, struct hp_marshal_value *v) {
    const char *at = m->in.at - 1;
    uint64_t index;
    if (!read_uint(m, 4, &index))
        return false;
    if (index >= (type == 'R' ? m->interned.len : m->slots.len))
        return hp_marshal_fail(m, at, "a reference to an object that does not exist (damaged?)");
    if (type == 'R') {
        m->needs_native = true;
        v->kind = HP_MARSHAL_TEXT;
        v->text = m->interned.at[index];
        return true;
    }
    *v = m->slots.at[index];
    v->repeated = true;
    return !v->open || hp_marshal_fail(m, at, "an object contains itself (damaged?)");
}

// NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST

/* Passes over one whole object inside a code object. */
static bool skip_object(struct hp_marshal *m, struct hp_marshal_value *v, struct code_walk walk) {
    if (++walk.depth > DEEPEST)
        return hp_marshal_fail(m, m->in.at, "objects are nested too deeply");
    if (!hp_within_limit(m->limits, HP_LIMIT_NESTING, walk.depth, m->err) ||
        !read_value(m, v, walk))
        return false;
    struct hp_marshal_value item;
    if (v->kind != HP_MARSHAL_TUPLE || v->repeated)
        return v->kind != HP_MARSHAL_DICT && v->kind != HP_MARSHAL_END;
    for (uint32_t i = 0; i < v->count; i++)
        if (!skip_object(m, &item, walk))
            return false;
    hp_marshal_close(m, v);
    return true;
}

static bool skip_code(struct hp_marshal *m, struct hp_str *name, struct code_walk walk) {
    for (const char *field = walk.layout; *field; field++) {
        struct hp_marshal_value item;
        uint64_t number;
        if (*field == 'i' ? !read_uint(m, 4, &number) : !skip_object(m, &item, walk))
            return false;
        if (*field != 'i' && *field != 'o' && item.kind != HP_MARSHAL_TEXT)
            return false;
        if (*field == 'n')
            *name = item.text;
    }
    return true;
}

static bool read_code(struct hp_marshal *m, struct hp_str *name, struct code_walk walk) {
    if (walk.layout)
        return skip_code(m, name, walk);
    struct hp_marshal start = *m;
    for (size_t i = 0; i < HP_COUNT(code_layouts); i++) {
        if (skip_code(m, name, (struct code_walk){code_layouts[i], 0}))
            return m->needs_native = true;
        m->in = start.in;
        m->slots.len = start.slots.len;
        m->interned.len = start.interned.len;
    }
    return hp_marshal_fail(m, m->in.at - 1,
                           "a code object that fits no Python's layout (damaged?)");
}

static bool read_body(struct hp_marshal *m, unsigned type, struct hp_marshal_value *v,
                      struct code_walk walk) {
    struct hp_str skipped;
    switch (type) {
    case ')':
    case '(':
    case '>': /* a frozenset, among a code object's constants */
        v->kind = HP_MARSHAL_TUPLE;
        m->needs_native |= type == '>';
        return read_count(m, type == ')' ? 1 : 4, v);
    case ':': /* a slice, likewise */
        *v = (struct hp_marshal_value){HP_MARSHAL_TUPLE, .count = 3, .text.at = m->in.at};
        return m->needs_native = true;
    case '{':
        v->kind = HP_MARSHAL_DICT;
        v->text.at = m->in.at;
        return true;
    case '0':
        v->kind = HP_MARSHAL_END;
        return true;
    case 'z':
    case 'Z':
    case 'u':
    case 'a':
    case 'A':
    case 's':
    case 't':
        v->kind = HP_MARSHAL_TEXT;
        m->needs_native |= type == 's';
        if (!read_text(m, type == 'z' || type == 'Z' ? 1 : 4, &v->text))
            return false;
        if (type == 't' && !m->replaying)
            HP_PUSH(m->interned, v->text);
        return true;
    case 'i':
    case 'I':
    case 'g':
    case 'f':
    case 'l':
        v->kind = HP_MARSHAL_NUMBER;
        return read_number(m, type, &v->number);
    case 'c':
        v->kind = HP_MARSHAL_CODE;
        return read_code(m, &v->text, walk);
    case 'y': /* a complex number */
        return hp_cursor_take(&m->in, 16, &skipped) || cut_short(m);
    case 'N':
    case 'T':
    case 'F':
    case '.':
        return true;
    default:
        return hp_fail(m->err, "byte %zu: 0x%02x is not a type found in profiles (damaged?)",
                       hp_cursor_offset(&m->in) - 1, type);
    }
}

static bool read_value(struct hp_marshal *m, struct hp_marshal_value *v, struct code_walk walk) {
    uint64_t code;
    *v = (struct hp_marshal_value){.kind = HP_MARSHAL_OTHER, .slot = HP_NONE, .open = true};
    if (!read_uint(m, 1, &code))
        return false;
    unsigned type = code & ~(unsigned)HP_MARSHAL_FLAG_REF;
    if (code == 'r' || code == 'R')
        return read_reference(m, type, v);
    /* CPython gives these no slot whatever the flag says, and both must number slots alike. */
    if (code != type && (type == '0' || type == 'N' || type == 'T' || type == 'F' || type == '.'))
        return hp_marshal_fail(m, m->in.at - 1, "a constant is marked as shared (damaged?)");

    /* A slot is reserved when its object starts, before the object's children. */
    uint32_t slot = code != type && !m->replaying ? (uint32_t)m->slots.len : HP_NONE;
    if (slot != HP_NONE)
        HP_PUSH(m->slots, *v);
    if (!read_body(m, type, v, walk))
        return false;
    v->slot = slot;
    v->note = HP_NONE;
    v->open = v->kind == HP_MARSHAL_TUPLE || v->kind == HP_MARSHAL_DICT;
    if (slot != HP_NONE)
        m->slots.at[slot] = *v;
    return true;
}

// NOLINTEND(misc-no-recursion)

bool hp_marshal_next(struct hp_marshal *m, struct hp_marshal_value *value) {
    return read_value(m, value, (struct code_walk){0});
}
