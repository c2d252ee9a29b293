#include "pickle/machine/labels.h"

#include "base/utf8.h"
#include "pickle/machine/arrays.h"

#include <inttypes.h>

enum { MOST_BLOCK_BYTES = 32 << 20, LONGEST_LABEL = 60, DEEPEST = 10 };

uint64_t hp_keep_block(struct hp_frames *frames, struct hp_str bytes) {
    if (frames->blocks.len > MOST_BLOCK_BYTES)
        hp_forget_blocks(frames);
    uint64_t place = frames->blocks_place + frames->blocks.len;
    hp_buffer_add(&frames->blocks, (struct hp_str){(const char *)&bytes.len, sizeof bytes.len});
    hp_buffer_add(&frames->blocks, bytes);
    return place + 1;
}

void hp_forget_blocks(struct hp_frames *frames) {
    frames->blocks_place += frames->blocks.len;
    frames->blocks.len = 0;
}

static struct hp_str block_of(const struct hp_walker *w, const struct hp_value *value) {
    struct hp_str block = hp_str("");
    if (value->kind != HP_V_STRING || hp_is_text(value) || value->detail <= w->frames.blocks_place)
        return block;
    const char *at = w->frames.blocks.at + (value->detail - 1 - w->frames.blocks_place);
    memcpy(&block.len, at, sizeof block.len);
    block.at = at + sizeof block.len;
    return block;
}

const struct hp_value *hp_child_as(const struct hp_walker *w, const struct hp_value *parent,
                                   enum hp_role role) {
    uint32_t id = parent->first;
    while (id && w->values.at[id].role != role)
        id = w->values.at[id].next;
    return &w->values.at[id];
}

static const struct hp_value *argument(const struct hp_walker *w, const struct hp_value *call,
                                       size_t position) {
    return hp_child(w, hp_child_as(w, call, HP_AS_ARGUMENTS), position);
}

static bool is_a(const struct hp_walker *w, const struct hp_value *value, const char *pattern) {
    return hp_glob(pattern, hp_type_name(&w->anatomy->names, value->type));
}

static void add_number(hp_buffer *out, int64_t number) {
    hp_buffer_printf(out, "%" PRId64 "%c", number, '\0');
}

static void add_name(hp_buffer *out, struct hp_str name) {
    hp_buffer_add(out, hp_str("'"));
    hp_add_printable(out, hp_str_head(name, LONGEST_LABEL + strlen("...")));
    hp_buffer_add(out, (struct hp_str){"'", 2});
}

/* Small enough to count with, or else `otherwise`. */
static int64_t number_of(const struct hp_value *value, int64_t otherwise) {
    if (value->kind != HP_V_INTEGER || value->detail >> 48)
        return otherwise;
    return value->detail & 1 ? ~(int64_t)(value->detail >> 1) : (int64_t)(value->detail >> 1);
}

static bool read_range(const struct hp_value *start, const struct hp_value *stop,
                       const struct hp_value *step, hp_buffer *out) {
    int64_t at = number_of(start, 0), end = number_of(stop, -1), by = number_of(step, 1);
    if (!by || (end - at) / by > HP_MOST_LABELS)
        return false;
    for (; by > 0 ? at < end : at > end; at += by)
        add_number(out, at);
    return true;
}

static bool read_items(const struct hp_walker *w, const struct hp_value *list, hp_buffer *out) {
    hp_buffer name = {0};
    uint32_t id = list->first;
    for (; id && w->values.at[id].kind != HP_V_TALLY; id = w->values.at[id].next) {
        const struct hp_value *item = &w->values.at[id];
        name.len = 0;
        if (hp_is_text(item)) {
            hp_add_text(&name, &w->texts, item->detail, LONGEST_LABEL);
            add_name(out, hp_buffer_str(&name));
        } else if (number_of(item, INT64_MIN) != INT64_MIN) {
            add_number(out, number_of(item, 0));
        } else {
            hp_buffer_add(out, (struct hp_str){"", 1});
        }
    }
    free(name.at);
    return !id;
}

static uint64_t item_at(struct hp_str block, size_t width, uint64_t index) {
    struct hp_cursor c = hp_cursor(hp_str_from(block, index * width));
    uint64_t item = UINT64_MAX;
    hp_cursor_uint(&c, width, &item);
    return item;
}

static bool read_integers(struct hp_str block, const struct hp_value *dtype, hp_buffer *out) {
    size_t width = dtype->detail >> 8;
    if (dtype->kind != HP_V_DTYPE || (char)dtype->detail != 'i' || (width != 4 && width != 8))
        return false;
    for (size_t i = 0; i < block.len / width; i++)
        add_number(out, width == 4 ? (int32_t)item_at(block, 4, i) : (int64_t)item_at(block, 8, i));
    return true;
}

/* (type, length, nulls, offset, [validity, offsets, text], ...). Offsets have 8 bytes or 4. */
static bool read_arrow(const struct hp_walker *w, const struct hp_value *parts, hp_buffer *out) {
    int64_t count = number_of(hp_child(w, parts, 1), -1),
            first = number_of(hp_child(w, parts, 3), -1);
    const struct hp_value *buffers = hp_child(w, parts, 4);
    struct hp_str offsets = block_of(w, argument(w, hp_child(w, buffers, 1), 0));
    struct hp_str text = block_of(w, argument(w, hp_child(w, buffers, 2), 0));
    if (count < 0 || first < 0)
        return false;
    uint64_t end = (uint64_t)(first + count);
    size_t width = item_at(offsets, 8, end) <= text.len ? 8 : 4;
    for (uint64_t i = (uint64_t)first; i < end; i++) {
        uint64_t from = item_at(offsets, width, i), to = item_at(offsets, width, i + 1);
        if (from > to || to > text.len)
            return false;
        add_name(out, (struct hp_str){text.at + from, to - from});
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST

static struct hp_str labels_of(struct hp_walker *w, const struct hp_value *value, int depth);

static bool read_array(const struct hp_walker *w, const struct hp_value *array, hp_buffer *out) {
    const struct hp_value *state = hp_child_as(w, array, HP_AS_STATE);
    const struct hp_value *data = argument(w, array, 0), *dtype = argument(w, array, 1);
    if (state->type == HP_T_DICT) { /* joblib's wrapper; an array of objects is pickled after it */
        data = &w->values.at[state->next];
        dtype = hp_entry(w, state, "dtype");
        state = hp_child_as(w, data, HP_AS_STATE);
    }
    if (state->type == HP_T_TUPLE) {
        data = hp_child(w, state, HP_ARRAY_DATA);
        dtype = hp_child(w, state, HP_ARRAY_DTYPE);
    }
    return data->type == HP_T_LIST ? read_items(w, data, out)
                                   : read_integers(block_of(w, data), dtype, out);
}

/* pandas wraps an array of strings in ways that differ from version to version. */
static struct hp_str labels_within(struct hp_walker *w, const struct hp_value *value, int depth) {
    struct hp_str found = hp_str("");
    for (uint32_t id = value->first; id && !found.len && depth < DEEPEST;
         id = w->values.at[id].next) {
        const struct hp_value *child = &w->values.at[id];
        found = is_a(w, child, "numpy.ndarray|pyarrow.Array") ? labels_of(w, child, depth + 1)
                                                              : labels_within(w, child, depth + 1);
    }
    return found;
}

static bool read_labels(struct hp_walker *w, const struct hp_value *value, int depth,
                        hp_buffer *out) {
    const struct hp_value *fields = argument(w, value, 1);
    if (value->type == HP_T_ARRAY)
        return read_array(w, value, out);
    if (is_a(w, value, "slice"))
        return read_range(argument(w, value, 0), fields, argument(w, value, 2), out);
    if (is_a(w, value, "pyarrow.Array"))
        return read_arrow(w, argument(w, value, 0), out);
    if (is_a(w, value, "pandas.*RangeIndex"))
        return read_range(hp_entry(w, fields, "start"), hp_entry(w, fields, "stop"),
                          hp_entry(w, fields, "step"), out);
    if (is_a(w, value, "pandas.*Index"))
        hp_buffer_add(out, labels_of(w, hp_entry(w, fields, "data"), depth + 1));
    else if (is_a(w, value, "pandas.*StringArray*"))
        hp_buffer_add(out, labels_within(w, value, depth));
    return true;
}

static struct hp_str labels_of(struct hp_walker *w, const struct hp_value *value, int depth) {
    struct hp_frames *frames = &w->frames;
    uint32_t id = value->is_reference ? hp_map_get(&frames->list_of_slot, value->slot) : HP_NONE;
    hp_buffer read = {0};
    if (!value->is_reference && value->first && depth < DEEPEST &&
        read_labels(w, value, depth, &read)) {
        id = hp_intern(&frames->lists, hp_buffer_str(&read));
        if (value->slot != HP_NONE)
            *hp_map_at(&frames->list_of_slot, value->slot) = id;
    }
    free(read.at);
    struct hp_str labels = id == HP_NONE ? hp_str("") : frames->lists.strings.at[id];
    frames->work_bytes += labels.len + read.len;
    return labels;
}

// NOLINTEND(misc-no-recursion)

struct hp_str hp_labels_of(struct hp_walker *w, const struct hp_value *value) {
    return labels_of(w, value, 0);
}
