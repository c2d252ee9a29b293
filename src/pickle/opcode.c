#include "pickle/opcode.h"

#include "base/utf8.h"

#include <inttypes.h>

#define DESCRIBE(name, code, protocol, layout, width, action) [code] = {#name, layout, width},
static const struct {
    const char *name;
    enum hp_layout layout;
    size_t width;
} opcodes[256] = {HP_OPCODES(DESCRIBE)};

const char *hp_opcode_name(unsigned char code) {
    return opcodes[code].name;
}

const char *hp_after_lines(const char *at, const char *end, size_t count) {
    for (; count; count--, at++)
        if (!(at = memchr(at, '\n', (size_t)(end - at))))
            return NULL;
    return at;
}

enum hp_layout hp_opcode_layout(unsigned char code, size_t *width) {
    *width = opcodes[code].width;
    return opcodes[code].layout;
}

bool hp_cut_short(struct hp_error *err, enum hp_opcode code, uint64_t needed, uint64_t left) {
    return hp_fail(err, "opcode %s needs %" PRIu64 " bytes, %" PRIu64 " remain (truncated copy?)",
                   opcodes[code].name, needed, left);
}

bool hp_next_op(struct hp_cursor *c, struct hp_op *op, struct hp_error *err) {
    *op = (struct hp_op){.offset = hp_cursor_offset(c), .text = {"", 0}};
    uint64_t code;
    if (!hp_cursor_uint(c, 1, &code))
        return hp_fail(err, "the pickle ends before its STOP opcode (truncated copy?)");
    op->code = (enum hp_opcode)code;
    const char *name = opcodes[code].name;
    if (!name)
        return hp_fail(err, "unknown opcode 0x%02x (damaged file?)", (unsigned)code);
    if (hp_take_argument(c, opcodes[code].layout, opcodes[code].width, op)) {
        op->bytes = hp_cursor_offset(c) - op->offset;
        return true;
    }
    if (opcodes[code].layout == HP_LINES_OF_TEXT)
        return hp_fail(err, "opcode %s has no end of line (truncated copy?)", name);
    return hp_cut_short(err, op->code, op->number ? op->number : opcodes[code].width,
                        hp_cursor_left(c));
}

bool hp_is_pickled_utf8(struct hp_str text) {
    while (text.len) {
        const unsigned char *at = (const unsigned char *)text.at;
        size_t before = text.len;
        if (at[0] < 0x80)
            text = hp_str_from(text, 1);
        else if (text.len >= 3 && at[0] == 0xed && at[1] >> 6 == 2 && at[2] >> 6 == 2)
            text = hp_str_from(text, 3);
        else if (hp_utf8_next(&text) == HP_REPLACEMENT_CHARACTER && before - text.len != 3)
            return false;
    }
    return true;
}

bool hp_is_dotted_name(struct hp_str lines) {
    for (size_t i = 0; i < lines.len; i++)
        if (lines.at[i] > 0 && lines.at[i] < 'A' && !hp_is_digit(lines.at[i]) &&
            !strchr(".\n\r<>", lines.at[i]))
            return false;
    return lines.len > 2;
}

/* Most letters are opcodes, so it is the arguments that tell a pickle from prose. */
static bool has_plausible_argument(const struct hp_op *op) {
    uint64_t index;
    struct hp_str text = hp_str_trim(op->text);
    switch (op->code) {
    case HP_OP_GET:
    case HP_OP_PUT:
        return hp_str_to_u64(text, &index);
    case HP_OP_INT:
    case HP_OP_LONG:
        return text.len && (hp_is_digit(text.at[0]) || text.at[0] == '-');
    case HP_OP_STRING:
        return text.len >= 2 && (text.at[0] == '\'' || text.at[0] == '"');
    case HP_OP_GLOBAL:
    case HP_OP_INST:
        return hp_is_dotted_name(text);
    default:
        return true;
    }
}

static bool starts_memo(const struct hp_op *op) {
    if (op->code == HP_OP_BINPUT)
        return op->number <= 1;
    return op->code == HP_OP_PUT &&
           (hp_str_is(hp_str_trim(op->text), "0") || hp_str_is(hp_str_trim(op->text), "1"));
}

enum hp_likeness hp_opcodes_likeness(struct hp_str head) {
    if (head.len && (unsigned char)head.at[0] == HP_OP_PROTO)
        return head.len > 1 && head.at[1] >= 2 && head.at[1] <= HP_HIGHEST_PROTOCOL
                   ? HP_SURELY_PICKLE
                   : HP_LIKE_PICKLE;
    if (!head.len || !head.at[0] || !strchr("(]})cNILFSVKMJGUTXP", head.at[0]))
        return HP_UNLIKE_PICKLE;
    struct hp_cursor c = hp_cursor(head);
    struct hp_op op;
    struct hp_error ignored;
    bool has_memo = false;
    size_t count = 0;
    for (; hp_next_op(&c, &op, &ignored) && has_plausible_argument(&op); count++) {
        has_memo = has_memo || starts_memo(&op);
        if (op.code != HP_OP_STOP)
            continue;
        bool at_end = !hp_str_trim(hp_str_from(head, hp_cursor_offset(&c))).len;
        if (has_memo || (at_end && count > 1))
            return HP_SURELY_PICKLE;
        if (at_end)
            return HP_LIKE_PICKLE;
    }
    /* Cut short, damaged, or longer than `head`. */
    enum { CONVINCING_OPCODES = 64 };
    if (count >= CONVINCING_OPCODES && has_memo)
        return HP_SURELY_PICKLE;
    bool is_text = head.at[0] >= 'A' && head.at[0] <= 'Z';
    bool long_string = !count && (op.code == HP_OP_BINUNICODE || op.code == HP_OP_BINSTRING) &&
                       op.number && op.number < 1U << 27;
    return has_memo || long_string || (count >= CONVINCING_OPCODES && !is_text) ? HP_LIKE_PICKLE
                                                                                : HP_UNLIKE_PICKLE;
}

bool hp_starts_firmly(struct hp_str head) {
    enum { CONVINCING_OPCODES = 12, PLAUSIBLE_BITS = 40 };
    if (head.len < 4)
        return false;
    if ((unsigned char)head.at[0] != HP_OP_PROTO)
        return hp_glob("(dp*|(lp*|(*\np0\n*|c*\n*\np0\n*|c*\n*\np1\n*|]q*|}q*",
                       hp_str_head(head, UINT8_MAX)) &&
               hp_opcodes_likeness(head) != HP_UNLIKE_PICKLE;
    if (hp_opcodes_likeness(head) != HP_SURELY_PICKLE)
        return false;
    struct hp_cursor c = hp_cursor(head);
    struct hp_op op;
    struct hp_error ignored;
    for (size_t count = 0; count < CONVINCING_OPCODES; count++) {
        size_t width;
        if (!hp_next_op(&c, &op, &ignored))
            return hp_opcode_layout((unsigned char)op.code, &width) == HP_COUNTED && width >= 4 &&
                   op.number && op.number >> (width == 4 ? 31 : PLAUSIBLE_BITS) == 0;
        if (op.code == HP_OP_FRAME)
            return count == 1 && op.number >> PLAUSIBLE_BITS == 0;
        if (op.code == HP_OP_STOP)
            return count > 1;
    }
    return true;
}
