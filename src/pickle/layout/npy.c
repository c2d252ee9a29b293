#include "pickle/layout/npy.h"

#include "base/cursor.h"
#include "pickle/names.h"

#define MAGIC "\x93NUMPY"

bool hp_is_npy(struct hp_str head) {
    return hp_str_starts(head, MAGIC);
}

static bool take_header(struct hp_str head, struct hp_str *header) {
    if (!hp_str_skip(&head, MAGIC) || head.len < 2)
        return false;
    struct hp_cursor c = hp_cursor(hp_str_from(head, 2));
    uint64_t len;
    return hp_cursor_uint(&c, head.at[0] == 1 ? 2 : 4, &len) && hp_cursor_take(&c, len, header);
}

size_t hp_pickled_npy_header(struct hp_str head) {
    struct hp_str header;
    return take_header(head, &header) &&
                   (hp_str_has(header, "'|O") || hp_str_has(header, "StringDType"))
               ? (size_t)(header.at + header.len - head.at)
               : 0;
}

static struct hp_str between(struct hp_str text, const char *before, char after) {
    ptrdiff_t found = hp_str_find(text, before);
    text = hp_str_from(text, found < 0 ? text.len : (size_t)found + strlen(before));
    return hp_str_field(&text, after);
}

void hp_describe_npy(hp_buffer *out, struct hp_str head) {
    enum { LONGEST_SHAPE = 60 };
    struct hp_str header = hp_str("");
    take_header(head, &header);
    struct hp_str code = hp_str_from(between(header, "'descr': '", '\''), 1);
    struct hp_str shape = between(header, "'shape': (", ')'), digits = hp_str_from(code, 1);
    uint64_t item_bytes = 0;
    hp_str_to_u64(hp_str_field(&digits, '['), &item_bytes);
    hp_str_drop(&shape, ",");
    hp_buffer_printf(out, "%s[%.*s]", hp_dtype_name(*(code.len ? code.at : "V"), item_bytes).at,
                     HP_STR_ARG(hp_str_head(shape, LONGEST_SHAPE)));
}
