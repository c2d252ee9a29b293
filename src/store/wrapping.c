#include "store/wrapping.h"

#include "pickle/layout/container.h"
#include "pickle/layout/npy.h"
#include "store/codecs.h"
#include "store/message.h"

enum { HEAD_BYTES = 16 * 1024, TRIAL_BYTES = 512, LONGEST_PREFIX = 64, DEEPEST_TRIAL = 3 };

/* One step inwards: bytes to pass over, and then a codec if there is one. */
struct layer {
    size_t skipped;
    const char *skipped_name;
    const struct hp_codec *codec;
};

static const char message_name[] = "celery";

size_t hp_expiry_bytes(struct hp_str head) {
    enum { LONGEST = 32 };
    if (!hp_str_starts(head, "\x80"))
        return 0;
    struct hp_cursor c = hp_cursor(hp_str_head(head, LONGEST));
    struct hp_op op;
    struct hp_error ignored;
    while (hp_next_op(&c, &op, &ignored) && strchr("\x80\x95\x8aGJKMN.", (char)op.code))
        if (op.code == HP_OP_STOP)
            return hp_cursor_offset(&c);
    return 0;
}

static bool is_innermost(struct hp_str head) {
    return hp_starts_firmly(head) || hp_is_zip(head) || hp_is_npy(head);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST_TRIAL

static bool find_layer(struct hp_str head, int depth, struct layer *layer);

/* Most text could be base64, so a codec counts only if something known comes out of it. */
static bool leads_on(struct hp_str head, const struct hp_codec *codec, int depth) {
    if (depth >= DEEPEST_TRIAL || !codec->matches(head))
        return false;
    char room[TRIAL_BYTES];
    struct hp_error ignored;
    struct hp_flow flow = {head, true, room, sizeof room};
    void *state = codec->start(UINT32_MAX, &ignored);
    if (!state)
        return false;
    codec->step(state, &flow, &ignored);
    codec->stop(state);
    struct hp_str inside = {room, sizeof room - flow.room};
    return is_innermost(inside) || hp_opcodes_likeness(inside) == HP_SURELY_PICKLE ||
           find_layer(inside, depth + 1, &(struct layer){0});
}

static const struct hp_codec *find_text_codec(struct hp_str head, int depth) {
    static const struct hp_codec *const codecs[] = {&hp_hex_codec, &hp_base64_codec,
                                                    &hp_quoted_codec};
    for (size_t i = 0; i < HP_COUNT(codecs); i++)
        if (leads_on(head, codecs[i], depth))
            return codecs[i];
    return NULL;
}

/* Such as a time, flags, a version or "pickle:". */
static size_t find_prefix(struct hp_str head, int depth) {
    for (size_t len = 1; len <= LONGEST_PREFIX && len < head.len; len++) {
        struct hp_str rest = hp_str_from(head, len);
        bool is_deflated = hp_zlib_codec.matches(rest) || hp_gzip_codec.matches(rest);
        if (hp_str_starts(rest, "\x80") ? hp_starts_firmly(rest)
            : is_deflated               ? leads_on(rest, hp_find_compression(rest), depth)
                          : !depth && head.at[len - 1] == ':' && find_text_codec(rest, 1))
            return len;
    }
    return 0;
}

static bool find_layer(struct hp_str head, int depth, struct layer *layer) {
    enum { TIME_BYTES = 4 }; /* cachelib's, which can look like any signature */
    size_t expiry = hp_expiry_bytes(head);
    struct hp_str after_time = hp_str_from(head, TIME_BYTES);
    *layer = (struct layer){.skipped_name = "prefix"};
    if (expiry && hp_find_compression(hp_str_from(head, expiry))) {
        layer->skipped = expiry;
    } else if (is_innermost(head)) {
        return false;
    } else if (hp_str_starts(after_time, "\x80") && hp_starts_firmly(after_time)) {
        layer->skipped = TIME_BYTES;
    } else if ((layer->skipped = hp_message_body(head))) {
        *layer = (struct layer){layer->skipped, message_name, &hp_quoted_codec};
    } else if (!(layer->codec = hp_find_compression(head))) {
        struct hp_str text = hp_str_trim(head);
        if ((layer->codec = find_text_codec(text, depth)))
            *layer = (struct layer){(size_t)(text.at - head.at), NULL, layer->codec};
        else if (hp_opcodes_likeness(head) != HP_SURELY_PICKLE)
            layer->skipped = find_prefix(head, depth);
    }
    return layer->skipped || layer->codec;
}

// NOLINTEND(misc-no-recursion)

static void add_name(struct hp_unwrapped *u, const char *name) {
    hp_buffer_add(&u->names, hp_str(u->names.len ? " " : ""));
    hp_buffer_add(&u->names, hp_str(name));
}

struct hp_unwrapped hp_unwrap(struct hp_source *source) {
    struct hp_unwrapped u = {.source = source};
    struct layer layer;
    for (int i = 0;
         i < HP_MOST_WRAPPINGS &&
         find_layer(hp_str_head(hp_source_peek(u.source, HEAD_BYTES), HEAD_BYTES), 0, &layer);
         i++) {
        bool is_message = layer.skipped_name == message_name;
        if (is_message) /* Its headers follow the body. */
            hp_add_message_label(&u.label, hp_source_rest(u.source));
        u.is_message |= is_message;
        hp_source_skip(u.source, layer.skipped);
        if (layer.skipped && layer.skipped_name)
            add_name(&u, layer.skipped_name);
        if (layer.codec && !is_message)
            add_name(&u, layer.codec->name);
        if (layer.codec)
            u.source = u.layers[u.layer_count++] = hp_source_through(u.source, layer.codec);
    }
    return u;
}

void hp_unwrapped_clear(struct hp_unwrapped *u) {
    while (u->layer_count)
        hp_source_free(u->layers[--u->layer_count]);
    free(u->names.at);
    free(u->label.at);
    *u = (struct hp_unwrapped){0};
}

bool hp_is_wrapped_pickle(struct hp_str head) {
    struct hp_limits limits = hp_default_limits();
    struct hp_source *source = hp_source_of_extent(hp_extent_of(head), &limits);
    struct hp_unwrapped u = hp_unwrap(source);
    struct hp_str inside = hp_str_head(hp_source_peek(u.source, TRIAL_BYTES), HEAD_BYTES);
    bool found = u.names.len && hp_pickle_likeness(inside) == HP_SURELY_PICKLE;
    hp_unwrapped_clear(&u);
    hp_source_free(source);
    return found;
}

bool hp_is_pickle_as_text(struct hp_str head) {
    head = hp_str_head(head, HEAD_BYTES);
    return (hp_message_body(head) || find_text_codec(head, 0)) && hp_is_wrapped_pickle(head);
}
