/* The machine's actions for numbers and strings. */
#ifndef HP_PICKLE_LITERALS_H
#define HP_PICKLE_LITERALS_H

#include "pickle/machine/frames.h"

/* For protocol 0's numbers and Python 2's strings, which need not be fast. */
bool hp_push_decimal(struct hp_walker *w, struct hp_op op);
bool hp_push_text_float(struct hp_walker *w, struct hp_op op);
bool hp_push_old_string(struct hp_walker *w, struct hp_op op);

/* Field by field: to pass a part of `op` on, GCC copies all of it through memory, and stalls. */
#define HP_TEXT_OF(op) ((struct hp_str){(op).text.at, (op).text.len})

HP_HOT void hp_push_integer(struct hp_walker *w, int64_t number, uint64_t bytes) {
    uint64_t folded = number < 0 ? ~(uint64_t)number << 1 | 1 : (uint64_t)number << 1;
    hp_push(w, HP_V_INTEGER, HP_T_INT, folded, bytes)->detail = folded;
}

HP_HOT void hp_push_constant(struct hp_walker *w, enum hp_opcode code, uint64_t bytes) {
    hp_push(w, HP_V_ATOM, code == HP_OP_NONE ? HP_T_NONE : HP_T_BOOL, hp_combine(code, 0), bytes);
}

HP_HOT void hp_push_string(struct hp_walker *w, uint32_t type, uint64_t hash, uint64_t bytes,
                           uint64_t detail) {
    hp_push(w, HP_V_STRING, type, hash + ((uint64_t)type << 2), bytes)->detail = detail;
}

/* `plain` says that the text has no escapes or multi-byte characters. */
HP_HOT void hp_push_text(struct hp_walker *w, enum hp_opcode code, struct hp_str text,
                         uint64_t bytes, bool plain) {
    uint64_t place =
        text.len <= HP_SHORT_TEXT
            ? hp_keep_short_text(&w->texts, code, text)
            : hp_keep_long_text(&w->texts, code, text, plain ? 0 : hp_overhead_of(code, text));
    hp_push_string(w, HP_T_STR, hp_hash(text), bytes, place);
}

HP_HOT bool hp_on_constant(struct hp_walker *w, struct hp_op op) {
    hp_push_constant(w, op.code, 1);
    return true;
}

HP_HOT bool hp_on_integer(struct hp_walker *w, struct hp_op op) {
    hp_push_integer(w, (int32_t)op.number, op.bytes);
    return true;
}

HP_HOT bool hp_on_long(struct hp_walker *w, struct hp_op op) {
    if (op.text.len > sizeof(int64_t)) {
        hp_push(w, HP_V_INTEGER, HP_T_INT, hp_hash(op.text), op.bytes)->detail = HP_HUGE_INTEGER;
        return true;
    }
    uint64_t bits = op.text.len && op.text.at[op.text.len - 1] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = op.text.len; i--;)
        bits = bits << 8 | (unsigned char)op.text.at[i];
    hp_push_integer(w, (int64_t)bits, op.bytes);
    return true;
}

HP_HOT bool hp_on_decimal(struct hp_walker *w, struct hp_op op) {
    return hp_push_decimal(w, op);
}

HP_HOT bool hp_on_float(struct hp_walker *w, struct hp_op op) {
    if (op.code == HP_OP_FLOAT)
        return hp_push_text_float(w, op);
    hp_push(w, HP_V_ATOM, HP_T_FLOAT, hp_combine(HP_T_FLOAT, op.number), op.bytes);
    return true;
}

HP_HOT bool hp_on_old_string(struct hp_walker *w, struct hp_op op) {
    return hp_push_old_string(w, op);
}

HP_HOT bool is_ascii(struct hp_str text) {
    uint64_t bits = 0, word;
    size_t i = 0;
    for (; i + sizeof word <= text.len; i += sizeof word) {
        memcpy(&word, text.at + i, sizeof word);
        bits |= word;
    }
    for (; i < text.len; i++)
        bits |= (unsigned char)text.at[i];
    return !(bits & 0x8080808080808080U);
}

HP_HOT bool hp_on_string(struct hp_walker *w, struct hp_op op) {
    struct hp_str text = HP_TEXT_OF(op);
    bool plain = op.code != HP_OP_UNICODE && is_ascii(text);
    if (op.code != HP_OP_UNICODE && !plain && !hp_is_pickled_utf8(text))
        return hp_refuse(w, op.code, "holds text that is not UTF-8");
    if (op.code == HP_OP_BINUNICODE && op.text.len <= UINT8_MAX)
        w->old_bytes += 3;
    hp_push_text(w, op.code, text, op.bytes, plain);
    return true;
}

HP_HOT bool hp_on_bytes(struct hp_walker *w, struct hp_op op) {
    struct hp_str text = HP_TEXT_OF(op);
    hp_push_string(w, op.code == HP_OP_BYTEARRAY8 ? HP_T_BYTEARRAY : HP_T_BYTES, hp_hash(text),
                   op.bytes, w->frames.seen ? hp_keep_block(&w->frames, text) : 0);
    return true;
}

#endif
