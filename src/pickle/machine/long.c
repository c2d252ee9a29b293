/* Opcodes that reach past what the feed has at hand. Strings and bytes of any length pass through
 * in pieces; the others are waited for. */
#include "pickle/machine/literals.h"

enum { LONGEST_HEADER = 9, KEPT_START = 256 };

static uint32_t type_of_literal(enum hp_opcode code) {
    switch (code) {
    case HP_OP_STRING:
    case HP_OP_BINSTRING:
    case HP_OP_UNICODE:
    case HP_OP_BINUNICODE:
    case HP_OP_BINUNICODE8:
        return HP_T_STR;
    case HP_OP_BINBYTES:
    case HP_OP_BINBYTES8:
        return HP_T_BYTES;
    case HP_OP_BYTEARRAY8:
        return HP_T_BYTEARRAY;
    default:
        return HP_T_UNKNOWN;
    }
}

struct passing {
    enum hp_opcode code;
    uint64_t hash, overhead;
};

static void pass_piece(struct hp_walker *w, struct passing *p, struct hp_str piece, bool plain) {
    p->hash = hp_combine(p->hash, hp_hash(piece));
    p->overhead += plain ? 0 : hp_overhead_of(p->code, piece);
    w->feed.cursor.at += piece.len;
}

static bool pass_line(struct hp_walker *w, struct passing *p) {
    for (;;) {
        struct hp_str rest = hp_str_head(hp_feed_peek(&w->feed, HP_PIECE_BYTES), HP_PIECE_BYTES);
        const char *end = memchr(rest.at, '\n', rest.len);
        if (!rest.len)
            return hp_fail(w->err, "opcode %s has no end of line (truncated copy?)",
                           hp_opcode_name((unsigned char)p->code));
        pass_piece(w, p, hp_str_head(rest, end ? (size_t)(end - rest.at) + 1 : rest.len), false);
        if (end)
            return true;
    }
}

static bool pass_utf8(struct hp_walker *w, struct passing *p, uint64_t len) {
    enum { MOST_CONTINUATIONS = 3 };
    for (uint64_t left = len; left;) {
        struct hp_str rest = hp_str_head(hp_feed_peek(&w->feed, HP_PIECE_BYTES + 1), left);
        struct hp_str piece = hp_str_head(rest, HP_PIECE_BYTES);
        if (rest.len < left && rest.len <= HP_PIECE_BYTES)
            return hp_cut_short(w->err, p->code, len, len - left + rest.len);
        while (piece.len < rest.len && piece.len > HP_PIECE_BYTES - MOST_CONTINUATIONS &&
               (rest.at[piece.len] & 0xc0) == 0x80)
            piece.len--;
        bool plain = is_ascii(piece);
        if (!plain && !hp_is_pickled_utf8(piece))
            return hp_refuse(w, p->code, "holds text that is not UTF-8");
        pass_piece(w, p, piece, plain);
        left -= piece.len;
    }
    return true;
}

static bool pass_counted(struct hp_walker *w, struct passing *p, uint64_t len) {
    if (p->code == HP_OP_BINUNICODE || p->code == HP_OP_BINUNICODE8)
        return pass_utf8(w, p, len);
    uint64_t passed = hp_feed_pass(&w->feed, len, &p->hash);
    return passed == len || hp_cut_short(w->err, p->code, len, passed);
}

/* The feed is at the opcode, and has its first bytes at hand. A `width` of 0 is a line. */
static bool push_long_literal(struct hp_walker *w, enum hp_opcode code, size_t width) {
    struct passing p = {.code = code};
    uint64_t offset = hp_feed_offset(&w->feed), len = 0;
    w->feed.cursor.at++;
    hp_cursor_uint(&w->feed.cursor, width, &len);
    struct hp_str head = hp_str_head(hp_feed_peek(&w->feed, KEPT_START + 1), KEPT_START + 1);
    if (code == HP_OP_STRING && !hp_str_skip(&head, "'") && !hp_str_skip(&head, "\""))
        return hp_refuse(w, code, "holds no quoted string");
    char start[KEPT_START] = {0};
    memcpy(start, head.at, hp_str_head(head, KEPT_START).len);
    if (!(width ? pass_counted(w, &p, len) : pass_line(w, &p)))
        return false;
    uint32_t type = type_of_literal(code);
    struct hp_str kept = {start, KEPT_START};
    w->anatomy->python2 |= code == HP_OP_STRING || code == HP_OP_BINSTRING;
    hp_push_string(w, type, p.hash, hp_feed_offset(&w->feed) - offset,
                   type == HP_T_STR ? hp_keep_long_text(&w->texts, code, kept, p.overhead) : 0);
    return true;
}

static bool is_long(struct hp_str head, enum hp_layout layout, size_t width) {
    struct hp_cursor c = hp_cursor(hp_str_from(head, 1));
    uint64_t len;
    if (layout == HP_COUNTED)
        return hp_cursor_uint(&c, width, &len) && len > HP_PIECE_BYTES;
    return hp_cursor_left(&c) > HP_PIECE_BYTES && !memchr(c.at, '\n', HP_PIECE_BYTES + 1);
}

bool hp_read_on(struct hp_walker *w, uint64_t *opcodes) {
    struct hp_str head = hp_feed_peek(&w->feed, HP_PIECE_BYTES + LONGEST_HEADER + 1);
    enum hp_opcode code = head.len ? (unsigned char)head.at[0] : 0;
    size_t width;
    enum hp_layout layout = hp_opcode_layout((unsigned char)code, &width);
    if (type_of_literal(code) != HP_T_UNKNOWN && is_long(head, layout, width)) {
        ++*opcodes;
        return push_long_literal(w, code, layout == HP_COUNTED ? width : 0);
    }
    for (;; head = hp_feed_peek(&w->feed, 2 * head.len)) {
        struct hp_cursor c = hp_cursor(hp_str_head(head, head.len - !w->feed.ended));
        if (hp_next_op(&c, &(struct hp_op){0}, w->err)) {
            w->err->message[0] = '\0';
            return true;
        }
        if (w->feed.ended || !hp_opcode_name((unsigned char)code) ||
            !hp_within_limit(w->limits, HP_LIMIT_LINE, head.len, w->err))
            return false;
    }
}
