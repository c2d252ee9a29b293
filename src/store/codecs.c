#include "store/codecs.h"

#include "base/memory.h"

struct decoder {
    uint32_t bits, bit_count;
    char quote; /* that closes the text; 0 if it has none */
    bool started, closed, ended;
};

static void *start(uint64_t memory, struct hp_error *err) {
    (void)memory, (void)err;
    return HP_NEW(struct decoder, 1);
}

static enum hp_step end_step(const struct decoder *d, struct hp_flow *flow) {
    if (d->ended)
        flow->in = hp_str_from(flow->in, flow->in.len);
    return flow->last && !flow->in.len ? HP_STEP_ENDED : HP_STEP_MORE;
}

static int hex_digit(char c) {
    return hp_is_digit(c)                           ? c - '0'
           : (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10
                                                    : -1;
}

#define BASE64_DIGIT(c)                                                                            \
    ((c) >= 'A' && (c) <= 'Z'   ? (c) - 'A'                                                        \
     : (c) >= 'a' && (c) <= 'z' ? (c) - 'a' + 26                                                   \
     : (c) >= '0' && (c) <= '9' ? (c) - '0' + 52                                                   \
     : (c) == '+' || (c) == '-' ? 62                                                               \
     : (c) == '/' || (c) == '_' ? 63                                                               \
                                : -1)
#define DIGITS_4(c)                                                                                \
    BASE64_DIGIT(c), BASE64_DIGIT((c) + 1), BASE64_DIGIT((c) + 2), BASE64_DIGIT((c) + 3)
#define DIGITS_16(c) DIGITS_4(c), DIGITS_4((c) + 4), DIGITS_4((c) + 8), DIGITS_4((c) + 12)
#define DIGITS_64(c) DIGITS_16(c), DIGITS_16((c) + 16), DIGITS_16((c) + 32), DIGITS_16((c) + 48)

/* From a table, since the branches would be mispredicted. */
static int base64_digit(char c) {
    static const int16_t digits[] = {DIGITS_64(0), DIGITS_64(64), DIGITS_64(128), DIGITS_64(192)};
    return digits[(unsigned char)c];
}

static inline enum hp_step decode_digits(struct decoder *d, struct hp_flow *flow,
                                         int (*digit)(char), uint32_t digit_bits) {
    size_t used = 0, written = 0;
    for (; !d->ended && used < flow->in.len && written < flow->room; used++) {
        char c = flow->in.at[used];
        int value = digit(c);
        if (value < 0) {
            d->bit_count = c == '=' ? 0 : d->bit_count;
            d->ended = c != '=' && !hp_is_space(c);
            continue;
        }
        d->bits = d->bits << digit_bits | (uint32_t)value;
        d->bit_count += digit_bits;
        if (d->bit_count >= 8) {
            d->bit_count -= 8;
            flow->out[written++] = (char)(d->bits >> d->bit_count);
        }
    }
    hp_flow_advance(flow, used, written);
    return end_step(d, flow);
}

static bool starts_with_digits(struct hp_str text, int (*digit)(char)) {
    return text.len >= 2 && digit(text.at[0]) >= 0 && digit(text.at[1]) >= 0;
}

static bool is_base64(struct hp_str head) {
    return starts_with_digits(head, base64_digit);
}

static void decode_quartets(struct hp_flow *flow) {
    size_t most = flow->in.len / 4 < flow->room / 3 ? flow->in.len / 4 : flow->room / 3, done = 0;
    const char *in = flow->in.at;
    for (char *out = flow->out; done < most; done++, in += 4, out += 3) {
        uint32_t bits = (uint32_t)base64_digit(in[0]) << 18 | (uint32_t)base64_digit(in[1]) << 12 |
                        (uint32_t)base64_digit(in[2]) << 6 | (uint32_t)base64_digit(in[3]);
        if (bits >> 24)
            break;
        out[0] = (char)(bits >> 16);
        out[1] = (char)(bits >> 8);
        out[2] = (char)bits;
    }
    hp_flow_advance(flow, 4 * done, 3 * done);
}

static enum hp_step decode_base64(void *state, struct hp_flow *flow, struct hp_error *err) {
    (void)err;
    struct decoder *d = state;
    if (!d->ended && !d->bit_count)
        decode_quartets(flow);
    return decode_digits(d, flow, base64_digit, 6);
}

/* COPY and pg_dump double the backslash. */
static struct hp_str after_hex_mark(struct hp_str text) {
    static const char *const marks[] = {"\\x", "\\\\x", "0x", "X'", "x'"};
    for (size_t i = 0; i < HP_COUNT(marks) && !hp_str_skip(&text, marks[i]);)
        i++;
    return text;
}

static bool is_hex(struct hp_str head) {
    return starts_with_digits(after_hex_mark(head), hex_digit);
}

static enum hp_step decode_hex(void *state, struct hp_flow *flow, struct hp_error *err) {
    (void)err;
    struct decoder *d = state;
    if (!d->started)
        flow->in = after_hex_mark(flow->in);
    d->started = true;
    return decode_digits(d, flow, hex_digit, 4);
}

static bool is_quoted(struct hp_str head) {
    return hp_glob("b'*|b\"*|'*|\"*|(b'*|(b\"*|bytearray(b*|\\x*", hp_str_head(head, 12));
}

static void open_quote(struct decoder *d, struct hp_flow *flow) {
    hp_str_skip(&flow->in, "bytearray");
    hp_str_skip(&flow->in, "(");
    hp_str_skip(&flow->in, "b");
    if (hp_str_starts(flow->in, "'") || hp_str_starts(flow->in, "\"")) {
        d->quote = flow->in.at[0];
        flow->in = hp_str_from(flow->in, 1);
    }
    d->started = true;
    d->closed = false;
}

/* Takes an escape off `text`, which starts with a backslash and has more. */
static char take_escape(struct hp_str *text) {
    static const char letters[] = "abtnvfr";
    char c = text->at[1];
    const char *letter = c ? strchr(letters, c) : NULL;
    bool is_byte = c == 'x' && starts_with_digits(hp_str_from(*text, 2), hex_digit);
    int value = is_byte  ? hex_digit(text->at[2]) * 16 + hex_digit(text->at[3])
                : letter ? '\a' + (int)(letter - letters)
                         : c;
    *text = hp_str_from(*text, is_byte ? 4 : 2);
    return (char)value;
}

/* pprint and formatters split long bytes into several literals. */
static void pass_between_quotes(struct decoder *d, struct hp_flow *flow) {
    if (hp_is_space(flow->in.at[0]))
        flow->in = hp_str_from(flow->in, 1);
    else if (hp_str_starts(flow->in, "b'") || hp_str_starts(flow->in, "b\""))
        open_quote(d, flow);
    else
        d->ended = true;
}

static enum hp_step decode_quoted(void *state, struct hp_flow *flow, struct hp_error *err) {
    enum { LONGEST_ESCAPE = 4 };
    (void)err;
    struct decoder *d = state;
    if (!d->started)
        open_quote(d, flow);
    while (!d->ended && flow->room && flow->in.len >= (flow->last ? 1U : LONGEST_ESCAPE)) {
        char c = flow->in.at[0];
        if (d->closed) {
            pass_between_quotes(d, flow);
        } else if (c == '\\' && flow->in.len > 1) {
            *flow->out = take_escape(&flow->in);
            hp_flow_advance(flow, 0, 1);
        } else { /* A line break is the terminal's: the text's own are escaped. */
            d->closed = c == d->quote;
            *flow->out = c;
            hp_flow_advance(flow, 1, !d->closed && c != '\n' && c != '\r');
        }
    }
    return end_step(d, flow);
}

const struct hp_codec hp_base64_codec = {"base64", false, is_base64, decode_base64, start, free};
const struct hp_codec hp_hex_codec = {"hex", false, is_hex, decode_hex, start, free};
const struct hp_codec hp_quoted_codec = {"quoted", false, is_quoted, decode_quoted, start, free};
