#include "pickle/texts.h"

#include "base/utf8.h"

enum { LONGEST_NAME = 255, HAS_HEADER = 255 };

/* Stands between the length byte, which is then HAS_HEADER, and the bytes. */
struct header {
    uint64_t overhead;
    uint32_t len, is_cut;
};

void hp_texts_init(hp_texts *texts) {
    *texts = (hp_texts){0};
    hp_keep_short_text(texts, 0, hp_str(""));
}

static uint64_t keep(hp_texts *texts, unsigned code, struct header header, const char *at) {
    uint64_t place = texts->len;
    hp_buffer_add(texts, (struct hp_str){(char[]){(char)code, (char)HAS_HEADER}, 2});
    hp_buffer_add(texts, (struct hp_str){(const char *)&header, sizeof header});
    hp_buffer_add(texts, (struct hp_str){at, header.len});
    return place;
}

uint64_t hp_keep_long_text(hp_texts *texts, unsigned code, struct hp_str start, uint64_t overhead) {
    bool may_be_name = start.len <= LONGEST_NAME && hp_is_dotted_name(start);
    size_t len = hp_str_head(start, may_be_name ? LONGEST_NAME : HP_SHORT_TEXT).len;
    return keep(texts, code, (struct header){overhead, (uint32_t)len, len < start.len}, start.at);
}

uint64_t hp_keep_whole_text(hp_texts *texts, unsigned code, struct hp_str text) {
    return keep(texts, code, (struct header){.len = (uint32_t)text.len}, text.at);
}

static struct header header_at(const hp_texts *texts, uint64_t place, struct hp_str *text) {
    struct header header = {.len = (unsigned char)texts->at[place + 1]};
    const char *at = texts->at + place + 2;
    if (header.len == HAS_HEADER) {
        memcpy(&header, at, sizeof header);
        at += sizeof header;
    }
    *text = (struct hp_str){at, header.len};
    return header;
}

struct hp_str hp_text_at(const hp_texts *texts, uint64_t place) {
    struct hp_str text;
    header_at(texts, place, &text);
    return text;
}

/* A byte takes two as UTF-8, or six when protocol 0 escapes it. */
uint64_t hp_overhead_of(unsigned code, struct hp_str text) {
    uint64_t found = 0;
    unsigned char mask = code == HP_OP_UNICODE ? 0xff : 0xc0;
    unsigned char sought = code == HP_OP_UNICODE ? '\\' : 0x80;
    for (size_t i = 0; i < text.len; i++)
        found += (text.at[i] & mask) == sought;
    return code == HP_OP_UNICODE ? 5 * found : found;
}

uint64_t hp_text_overhead(const hp_texts *texts, uint64_t place) {
    struct hp_str text;
    struct header header = header_at(texts, place, &text);
    return header.is_cut ? header.overhead : hp_overhead_of(hp_text_code(texts, place), text);
}

/* Takes an escape such as \x41 or \u2603 off `rest`, if one is there. */
static bool take_hex_escape(struct hp_str *rest, const char *prefix, size_t digits,
                            uint32_t *value) {
    char hex[9] = {0};
    if (!hp_str_starts(*rest, prefix) || rest->len < digits + 2)
        return false;
    memcpy(hex, rest->at + 2, digits);
    if (strspn(hex, "0123456789abcdefABCDEF") != digits)
        return false;
    *value = (uint32_t)strtoul(hex, NULL, 16);
    *rest = hp_str_from(*rest, digits + 2);
    return true;
}

static void add_unescaped(hp_buffer *out, struct hp_str *rest, bool unicode) {
    uint32_t value = (unsigned char)rest->at[0];
    bool escape =
        unicode ? take_hex_escape(rest, "\\u", 4, &value) || take_hex_escape(rest, "\\U", 8, &value)
                : take_hex_escape(rest, "\\x", 2, &value);
    if (!escape)
        *rest = hp_str_from(*rest, 1);
    if (unicode)
        hp_utf8_add(out, value <= 0x10ffff ? value : HP_REPLACEMENT_CHARACTER);
    else
        hp_buffer_add(out, (struct hp_str){&(char){(char)value}, 1});
}

void hp_add_text(hp_buffer *out, const hp_texts *texts, uint64_t place, size_t max_bytes) {
    struct hp_str kept;
    bool cut = header_at(texts, place, &kept).is_cut;
    struct hp_str text = hp_str_head(kept, cut && max_bytes >= kept.len ? kept.len - 1 : max_bytes);
    while (text.len && text.len < kept.len && (kept.at[text.len] & 0xc0) == 0x80)
        text.len--;
    cut = text.len < kept.len;
    unsigned code = hp_text_code(texts, place);
    if (code != HP_OP_STRING && code != HP_OP_UNICODE)
        hp_buffer_add(out, text);
    else
        while (text.len)
            add_unescaped(out, &text, code == HP_OP_UNICODE);
    hp_buffer_add(out, hp_str(cut ? "..." : ""));
}
