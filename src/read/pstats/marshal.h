/* A bounded walker of marshal data from Python 2.7 to 3.15. It builds no objects.
 * CPython's own loader can crash on one flipped bit, so nothing reaches it that did not pass here.
 */
#ifndef HP_READ_PSTATS_MARSHAL_H
#define HP_READ_PSTATS_MARSHAL_H

#include "base/cursor.h"
#include "base/limits.h"
#include "base/memory.h"

enum hp_marshal_kind {
    HP_MARSHAL_NUMBER,
    HP_MARSHAL_TEXT,
    HP_MARSHAL_TUPLE, /* its items follow */
    HP_MARSHAL_DICT,  /* keys and values follow, up to an END */
    HP_MARSHAL_END,
    HP_MARSHAL_CODE, /* already passed over; `text` is its name */
    HP_MARSHAL_OTHER,
};

struct hp_marshal_value {
    enum hp_marshal_kind kind;
    uint32_t slot;  /* among the objects that can be referred to, or HP_NONE */
    bool repeated;  /* a reference: a container's items are at `text.at`, not at the cursor */
    bool open;      /* a container that has not ended, so a reference to it is a cycle */
    uint32_t count; /* of a tuple's items */
    uint32_t note;  /* for the caller, in a slot; starts as HP_NONE */
    union {
        double number;
        struct hp_str text;
    };
};

struct hp_marshal {
    struct hp_cursor in;
    const struct hp_limits *limits;
    struct hp_error *err;
    HP_VEC(struct hp_marshal_value) slots;
    HP_VEC(struct hp_str) interned; /* Python 2's own table of strings */
    bool replaying;                 /* reading a container again, which reserves nothing */
    bool needs_native;              /* holds Python 2 strings, or code of an unknown version */
};

void hp_marshal_free(struct hp_marshal *m);

/* Fails with the offset of `at` and the cause. */
bool hp_marshal_fail(struct hp_marshal *m, const char *at, const char *cause);

/* Reads one value, or the start of one container. */
bool hp_marshal_next(struct hp_marshal *m, struct hp_marshal_value *value);

/* Call after a container's last item. */
static inline void hp_marshal_close(struct hp_marshal *m, const struct hp_marshal_value *value) {
    if (value->slot != HP_NONE)
        m->slots.at[value->slot].open = false;
}

enum { HP_MARSHAL_FLAG_REF = 0x80 };

/* Filled in place: copying a value that was just written field by field stalls the processor. */
static inline struct hp_marshal_value *hp_marshal_add_slot(struct hp_marshal *m,
                                                           enum hp_marshal_kind kind) {
    HP_RESERVE(m->slots, m->slots.len + 1);
    struct hp_marshal_value *slot = &m->slots.at[m->slots.len];
    slot->kind = kind;
    slot->slot = (uint32_t)m->slots.len++;
    slot->open = kind == HP_MARSHAL_TUPLE || kind == HP_MARSHAL_DICT;
    slot->note = HP_NONE;
    return slot;
}

/* Nearly all of a profile is doubles, small integers and references to them. This reads those
 * without a call (make bench, the merge case), and leaves anything else to hp_marshal_next. */
__attribute__((always_inline)) static inline bool hp_marshal_quick_number(struct hp_marshal *m,
                                                                          double *number) {
    if (hp_cursor_left(&m->in) < 1 + sizeof *number)
        return false;
    struct hp_cursor in = m->in;
    unsigned code = (unsigned char)*in.at++, type = code & ~(unsigned)HP_MARSHAL_FLAG_REF;
    uint64_t bits = 0;
    if (type == 'g') {
        hp_cursor_uint(&in, 8, &bits);
        memcpy(number, &bits, sizeof *number);
    } else if (type == 'i') {
        hp_cursor_uint(&in, 4, &bits);
        *number = (int32_t)bits;
    } else if (code == 'r' && hp_cursor_uint(&in, 4, &bits) && bits < m->slots.len &&
               m->slots.at[bits].kind == HP_MARSHAL_NUMBER) {
        *number = m->slots.at[bits].number;
    } else {
        return false;
    }
    if (code != type && !m->replaying)
        hp_marshal_add_slot(m, HP_MARSHAL_NUMBER)->number = *number;
    m->in.at = in.at;
    return true;
}

/* Likewise for a reference to a finished object. The slot is valid until the next read. */
static inline const struct hp_marshal_value *hp_marshal_peek_reference(const struct hp_marshal *m) {
    struct hp_cursor in = m->in;
    uint64_t code, index;
    return hp_cursor_uint(&in, 1, &code) && code == 'r' && hp_cursor_uint(&in, 4, &index) &&
                   index < m->slots.len && !m->slots.at[index].open
               ? &m->slots.at[index]
               : NULL;
}

enum { HP_MARSHAL_REFERENCE_BYTES = 5 };

/* Likewise for a short ASCII string, or a reference to any string. */
static inline bool hp_marshal_quick_text(struct hp_marshal *m, struct hp_str *text) {
    const struct hp_marshal_value *known = hp_marshal_peek_reference(m);
    if (known && known->kind == HP_MARSHAL_TEXT) {
        *text = known->text;
        m->in.at += HP_MARSHAL_REFERENCE_BYTES;
        return true;
    }
    struct hp_cursor in = m->in;
    uint64_t code, len;
    struct hp_str bytes;
    if (!hp_cursor_uint(&in, 1, &code) || ((code & ~(unsigned)HP_MARSHAL_FLAG_REF) | 0x20) != 'z' ||
        !hp_cursor_uint(&in, 1, &len) || !hp_cursor_take(&in, len, &bytes))
        return false;
    if ((code & HP_MARSHAL_FLAG_REF) && !m->replaying)
        hp_marshal_add_slot(m, HP_MARSHAL_TEXT)->text = bytes;
    *text = bytes;
    m->in.at = in.at;
    return true;
}

/* Likewise for the start of a short tuple or a dictionary, and the end of one. */
static inline bool hp_marshal_quick_next(struct hp_marshal *m, struct hp_marshal_value *value) {
    if (hp_cursor_left(&m->in) < 2)
        return hp_marshal_next(m, value);
    unsigned code = (unsigned char)m->in.at[0], type = code & ~(unsigned)HP_MARSHAL_FLAG_REF;
    if (type != ')' && type != '{' && code != '0')
        return hp_marshal_next(m, value);
    *value = (struct hp_marshal_value){
        .kind = type == ')'   ? HP_MARSHAL_TUPLE
                : type == '{' ? HP_MARSHAL_DICT
                              : HP_MARSHAL_END,
        .slot = code != type && !m->replaying ? (uint32_t)m->slots.len : HP_NONE,
        .open = true,
        .count = (unsigned char)m->in.at[1],
        .note = HP_NONE,
        .text.at = m->in.at + 1 + (type == ')'),
    };
    m->in.at = value->text.at;
    if (value->slot != HP_NONE) {
        struct hp_marshal_value *slot = hp_marshal_add_slot(m, value->kind);
        slot->count = value->count;
        slot->text.at = value->text.at;
    }
    return true;
}

#endif
