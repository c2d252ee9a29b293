#include "pickle/machine/literals.h"

static void note_binary_size(struct hp_walker *w, struct hp_op op, uint64_t binary_bytes) {
    w->old_bytes += op.bytes > binary_bytes ? op.bytes - binary_bytes : 0;
}

bool hp_push_decimal(struct hp_walker *w, struct hp_op op) {
    struct hp_str digits = hp_str_trim(op.text);
    if (op.code == HP_OP_INT && (hp_str_is(digits, "00") || hp_str_is(digits, "01"))) {
        hp_push_constant(w, digits.at[1] == '1' ? HP_OP_NEWTRUE : HP_OP_NEWFALSE, op.bytes);
        note_binary_size(w, op, 1);
        return true;
    }
    hp_str_drop(&digits, "L");
    bool negative = hp_str_skip(&digits, "-");
    size_t count = 0;
    while (count < digits.len && hp_is_digit(digits.at[count]))
        count++;
    if (!count || count < digits.len)
        return hp_refuse(w, op.code, "holds no integer");
    uint64_t size;
    if (hp_str_to_u64(digits, &size) && size <= INT64_MAX) {
        hp_push_integer(w, negative ? -(int64_t)size : (int64_t)size, op.bytes);
        note_binary_size(w, op, size >> 31 ? 8 : negative || size >> 16 ? 5 : size >> 8 ? 3 : 2);
    } else {
        hp_push(w, HP_V_INTEGER, HP_T_INT, hp_hash(op.text), op.bytes)->detail = HP_HUGE_INTEGER;
        note_binary_size(w, op, 3 + count * 5 / 12);
    }
    return true;
}

bool hp_push_text_float(struct hp_walker *w, struct hp_op op) {
    struct hp_str text = hp_str_trim(op.text);
    double number;
    if (!hp_str_to_double(text, &number) && !hp_glob("inf|-inf|nan|-nan|*1.#INF|*1.#IND", text))
        return hp_refuse(w, op.code, "holds no number");
    hp_push(w, HP_V_ATOM, HP_T_FLOAT, hp_hash(text), op.bytes);
    w->old_bytes += op.bytes - 9; /* may wrap: short decimals beat the binary form */
    return true;
}

bool hp_push_old_string(struct hp_walker *w, struct hp_op op) {
    if (op.code == HP_OP_STRING) {
        struct hp_str text = hp_str_trim(op.text);
        if (text.len < 2 || text.at[0] != text.at[text.len - 1] ||
            (text.at[0] != '\'' && text.at[0] != '"'))
            return hp_refuse(w, op.code, "holds no quoted string");
        w->old_bytes += 2;
        op.text = (struct hp_str){text.at + 1, text.len - 2};
    }
    w->anatomy->python2 = true;
    hp_push_text(w, op.code, op.text, op.bytes, true);
    return true;
}
