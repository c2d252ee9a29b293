#include "pickle/machine/arrays.h"

#include <inttypes.h>

/* More than any file has, and little enough to add up. */
#define MOST_TENSOR_BYTES ((uint64_t)1 << 50)

static uint64_t dtype_detail(char kind, uint64_t item_bytes) {
    return (item_bytes < UINT32_MAX ? item_bytes : UINT32_MAX) << 8 | (unsigned char)kind;
}

void hp_make_dtype(struct hp_value *result, struct hp_str code) {
    uint64_t size = 0;
    hp_str_to_u64(hp_str_from(code, 1), &size);
    result->kind = HP_V_DTYPE;
    result->detail = code.len ? dtype_detail(code.at[0], size) : 0;
}

/* The state is (version, byte order, subarray, names, fields, item size, alignment, flags). */
void hp_complete_dtype(const struct hp_walker *w, struct hp_value *dtype,
                       const struct hp_value *state) {
    enum { ITEM_SIZE = 5, FLAGS = 7, HAS_OBJECTS = 1 };
    const struct hp_value *size = hp_child(w, state, ITEM_SIZE), *flags = hp_child(w, state, FLAGS);
    if (size->kind == HP_V_INTEGER && !(size->detail & 1))
        dtype->detail = dtype_detail((char)dtype->detail, size->detail >> 1);
    /* Old versions write the flags as a signed byte; a negative one is folded as its complement. */
    if (flags->kind == HP_V_INTEGER && ((flags->detail >> 1) ^ flags->detail) & HAS_OBJECTS)
        dtype->detail = dtype_detail('O', 0);
}

static const struct storage_class {
    const char *name, *dtype;
    uint64_t element_bytes;
} storage_classes[] = {
    {"*.FloatStorage", "float32", 4},
    {"*.DoubleStorage", "float64", 8},
    {"*.HalfStorage", "float16", 2},
    {"*.BFloat16Storage", "bfloat16", 2},
    {"*.LongStorage", "int64", 8},
    {"*.IntStorage", "int32", 4},
    {"*.ShortStorage", "int16", 2},
    {"*.CharStorage", "int8", 1},
    {"*.ByteStorage", "uint8", 1},
    {"*.BoolStorage", "bool", 1},
    {"*.QInt32Storage", "qint32", 4},
    {"*.ComplexFloatStorage", "complex64", 8},
    {"*.ComplexDoubleStorage", "complex128", 16},
    {"*", NULL, 1},
};

static const struct storage_class *storage_class(struct hp_str name) {
    const struct storage_class *found = storage_classes;
    while (found->dtype && !hp_glob(found->name, name))
        found++;
    return found;
}

static uint32_t word(struct hp_walker *w, struct hp_str text) {
    struct hp_interner *steps = &w->anatomy->steps;
    return steps->strings.len < HP_MOST_WORDS ? hp_intern(steps, text) : hp_interned(steps, text);
}

static uint32_t dtype_word(struct hp_walker *w, const struct hp_value *dtype) {
    if (dtype->kind == HP_V_DTYPE)
        return word(w, hp_str(hp_dtype_name((char)dtype->detail, dtype->detail >> 8).at));
    const char *name = storage_class(hp_type_name(&w->anatomy->names, dtype->type))->dtype;
    return name ? word(w, hp_str(name)) : HP_NONE;
}

static uint32_t shape_word(struct hp_walker *w, const struct hp_value *shape) {
    enum { LONGEST = 60 };
    hp_buffer text = {0};
    bool known = shape->kind == HP_V_TUPLE && shape->first;
    for (uint32_t id = shape->first; known && id; id = w->values.at[id].next) {
        known = hp_is_size(&w->values.at[id]) && text.len < LONGEST;
        hp_buffer_printf(&text, "%s%" PRIu64, text.len ? ", " : "", w->values.at[id].detail >> 1);
    }
    uint32_t id = known ? word(w, hp_buffer_str(&text)) : HP_NONE;
    free(text.at);
    return id;
}

uint64_t hp_array_detail(struct hp_walker *w, const struct hp_value *dtype,
                         const struct hp_value *shape) {
    uint64_t kind = dtype->kind == HP_V_DTYPE ? dtype->detail : ~(uint64_t)dtype->type;
    if (!w->last_array.detail || w->last_array.dtype != kind ||
        w->last_array.shape_hash != shape->hash)
        w->last_array.detail = hp_pack_words(dtype_word(w, dtype), shape_word(w, shape));
    w->last_array.dtype = kind;
    w->last_array.shape_hash = shape->hash;
    return w->last_array.detail;
}

void hp_complete_array(struct hp_walker *w, struct hp_value *array, const struct hp_value *state) {
    if (array->kind == HP_V_OBJECT)
        array->detail = hp_array_detail(w, hp_child(w, state, HP_ARRAY_DTYPE),
                                        hp_child(w, state, HP_ARRAY_SHAPE));
}

uint64_t hp_column_detail(struct hp_walker *w, uint64_t block_detail) {
    uint32_t shape = hp_unpack_word(block_detail);
    if (!shape || shape == HP_NONE)
        return block_detail;
    struct hp_str rows = w->anatomy->steps.strings.at[shape];
    ptrdiff_t space = hp_str_find(rows, " ");
    return hp_pack_words(hp_unpack_word(block_detail >> 32),
                         word(w, hp_str_from(rows, (size_t)(space + 1))));
}

/* Multiplies by the lengths in a shape. */
static bool apply_shape(const struct hp_walker *w, const struct hp_value *shape, uint64_t *bytes) {
    for (uint32_t id = shape->first; id; id = w->values.at[id].next)
        if (!hp_is_size(&w->values.at[id]) ||
            __builtin_mul_overflow(*bytes, w->values.at[id].detail >> 1, bytes))
            return false;
    return shape->type == HP_T_TUPLE && (!shape->is_reference || shape->detail == 1);
}

bool hp_take_inline_array(struct hp_walker *w, struct hp_value *array, const struct hp_value *state,
                          bool *pickled, struct hp_str *small) {
    const struct hp_value *dtype = hp_entry(w, state, "dtype");
    uint64_t bytes = dtype->detail >> 8, padding = 0;
    w->anatomy->container = w->anatomy->container ? w->anatomy->container : "joblib";
    array->detail = hp_array_detail(w, dtype, hp_entry(w, state, "shape"));
    char kind = (char)dtype->detail;
    *pickled = dtype->kind == HP_V_DTYPE && (kind == 'O' || kind == 'T');
    if (*pickled)
        return true;
    if (dtype->kind != HP_V_DTYPE || !apply_shape(w, hp_entry(w, state, "shape"), &bytes))
        return hp_fail(w->err, "opcode BUILD gives a joblib array no usable shape and dtype");
    uint64_t start = hp_feed_offset(&w->feed), hash = 0;
    if (hp_is_size(hp_entry(w, state, "numpy_array_alignment_bytes")) &&
        hp_feed_peek(&w->feed, 1).len)
        hp_cursor_uint(&w->feed.cursor, 1, &padding);
    hp_feed_pass(&w->feed, padding, NULL);
    uint64_t passed = hp_feed_pass(&w->feed, bytes, &hash);
    if (passed <= HP_PIECE_BYTES && passed == bytes)
        *small = (struct hp_str){w->feed.cursor.at - passed, passed};
    if (passed < bytes)
        return hp_fail(w->err,
                       "the joblib array after opcode BUILD needs %" PRIu64 " bytes, %" PRIu64
                       " remain (truncated copy?)",
                       bytes, passed);
    array->bytes += hp_feed_offset(&w->feed) - start;
    array->hash = hp_combine(array->hash, hash);
    return true;
}

/* The id is ("storage", class, key, device, number of elements). */
bool hp_claim_storage(struct hp_walker *w, const struct hp_value *id, struct hp_value *result) {
    const struct hp_value *class = hp_child(w, id, 1), *elements = hp_child(w, id, 4);
    struct hp_str key = hp_text_of(w, hp_child(w, id, 2));
    if (w->storage_layout == HP_NO_STORAGES || class->kind != HP_V_GLOBAL ||
        !hp_is_size(elements) || !hp_str_is(hp_text_of(w, hp_child(w, id, 0)), "storage"))
        return true;
    const struct hp_names_table *names = &w->anatomy->names;
    uint32_t index = hp_intern(&w->storage_keys, key);
    if (index == w->storages.len) {
        uint64_t count = elements->detail >> 1;
        if (w->storage_layout == HP_LISTED_STORAGES)
            return hp_fail(w->err, "opcode BINPERSID names tensor data that the archive lacks");
        if (count > MOST_TENSOR_BYTES || w->storage_bytes > MOST_TENSOR_BYTES)
            return hp_fail(w->err, "opcode BINPERSID names more tensor data than the file holds "
                                   "(truncated copy?)");
        uint64_t bytes =
            count * storage_class(hp_global_name(names, (uint32_t) class->detail))->element_bytes;
        HP_PUSH(w->storages, {.bytes = sizeof count + bytes});
    }
    struct hp_storage *storage = &w->storages.at[index];
    result->type = names->globals.at[class->detail].type;
    result->is_reference = storage->claimed;
    if (!storage->claimed) {
        result->bytes += storage->bytes;
        w->storage_bytes += storage->bytes;
    }
    storage->claimed = true;
    w->anatomy->persistent_ids--;
    return true;
}
