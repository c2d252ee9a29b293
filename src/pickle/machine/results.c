/* Works out what a call would give, from the names involved. */
#include "pickle/machine/walker.h"

#include <inttypes.h>

/* What copyreg._reconstructor(class, object, None) takes beyond NEWOBJ. */
enum { RECONSTRUCTOR_BYTES = 7 };

static bool is_named(const struct hp_value *value) {
    return value->kind == HP_V_GLOBAL || value->kind == HP_V_CALLABLE;
}

static void make_callable(struct hp_walker *w, struct hp_value *result, struct hp_str module,
                          struct hp_str name) {
    result->kind = HP_V_CALLABLE;
    result->detail = hp_global_id(&w->anatomy->names, module, name);
}

static uint64_t dtype_detail(char kind, uint64_t item_bytes) {
    return (item_bytes < UINT32_MAX ? item_bytes : UINT32_MAX) << 8 | (unsigned char)kind;
}

/* From numpy.dtype("f8", ...). */
static void make_dtype(struct hp_value *result, struct hp_str code) {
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

/* Protocols before 3 write bytes as text, where a byte takes up to two, or six if escaped. */
static uint64_t encoding_overhead(const struct hp_walker *w, const struct hp_value *string) {
    enum { CALL_BYTES = 8 };
    if (string->kind != HP_V_STRING || string->is_reference)
        return CALL_BYTES;
    struct hp_str text = hp_literal_at(w->data, string->detail, SIZE_MAX);
    bool escaped = w->data.at[string->detail] == HP_OP_UNICODE;
    uint64_t overhead = CALL_BYTES;
    for (size_t i = 0; i < text.len; i++)
        overhead += escaped ? 5 * (text.at[i] == '\\') : (text.at[i] & 0xc0) == 0x80;
    return overhead;
}

static void apply_maker(struct hp_walker *w, enum hp_maker maker, const struct hp_value *arguments,
                        struct hp_value *result) {
    struct hp_names_table *names = &w->anatomy->names;
    const struct hp_value *first = hp_child(w, arguments, 0), *second = hp_child(w, arguments, 1);
    if ((maker == HP_MAKES_FIRST || maker == HP_MAKES_SUBCLASS) && is_named(first)) {
        result->type = names->globals.at[first->detail].type;
        if (names->globals.at[first->detail].maker == HP_MAKES_INLINE_ARRAY)
            result->kind = HP_V_INLINE_ARRAY;
        w->old_bytes += maker == HP_MAKES_SUBCLASS ? RECONSTRUCTOR_BYTES : 0;
    } else if (maker == HP_MAKES_NAMED && first->kind == HP_V_STRING) {
        struct hp_str name = hp_text_of(w, first);
        make_callable(w, result, hp_str(hp_str_ends(name, "Type") ? "types" : "builtins"), name);
    } else if (maker == HP_MAKES_CLASS && second->kind == HP_V_STRING) {
        make_callable(w, result, hp_str(""), hp_text_of(w, second));
    } else if (maker == HP_MAKES_ATTRIBUTE && is_named(first) && second->kind == HP_V_STRING) {
        make_callable(w, result, hp_global_name(names, (uint32_t)first->detail),
                      hp_text_of(w, second));
    } else if (maker == HP_MAKES_DTYPE) {
        make_dtype(result, hp_text_of(w, first));
    } else if (maker == HP_MAKES_SCALAR && first->kind == HP_V_DTYPE) {
        if (!w->scalar_type || w->scalar_dtype != first->detail)
            w->scalar_type = hp_scalar_type_id(names, (char)first->detail, first->detail >> 8);
        w->scalar_dtype = first->detail;
        result->type = w->scalar_type;
    } else if (maker == HP_MAKES_BYTES) {
        w->old_bytes += encoding_overhead(w, first);
    } else if (maker == HP_MAKES_INLINE_ARRAY) {
        result->kind = HP_V_INLINE_ARRAY;
    }
}

void hp_name_result(struct hp_walker *w, const struct hp_value *callee,
                    const struct hp_value *arguments, bool is_reduce, struct hp_value *result) {
    struct hp_names_table *names = &w->anatomy->names;
    struct hp_pickle_global *global = is_named(callee) ? &names->globals.at[callee->detail] : NULL;
    if (callee->kind == HP_V_GLOBAL)
        global->calls++;
    result->kind = HP_V_OBJECT;
    result->type = global ? global->type : HP_T_UNKNOWN;
    result->detail = 0;
    enum hp_maker maker = global ? global->maker : HP_MAKES_INSTANCE;
    if (maker != HP_MAKES_INSTANCE)
        apply_maker(w, maker, arguments, result);
    if (is_reduce)
        names->types.at[result->type].traits |=
            maker == HP_MAKES_SUBCLASS ? HP_REBUILT : HP_REDUCED;
}

/* The entry of a dict that has not been summed, or value 0. */
static const struct hp_value *entry(const struct hp_walker *w, const struct hp_value *dict,
                                    const char *key) {
    const struct hp_value *values = w->values.at;
    for (uint32_t id = dict->first; id; id = values[id].next)
        if (values[id].role == HP_AS_KEY && hp_str_is(hp_text_of(w, &values[id]), key))
            return &values[values[id].next];
    return values;
}

static bool is_size(const struct hp_value *value) {
    return value->kind == HP_V_INTEGER && !(value->detail & 1);
}

/* Multiplies by the lengths in a shape. */
static bool apply_shape(const struct hp_walker *w, const struct hp_value *shape, uint64_t *bytes) {
    for (uint32_t id = shape->first; id; id = w->values.at[id].next)
        if (!is_size(&w->values.at[id]) ||
            __builtin_mul_overflow(*bytes, w->values.at[id].detail >> 1, bytes))
            return false;
    return shape->type == HP_T_TUPLE && (!shape->is_reference || shape->detail == 1);
}

bool hp_take_inline_array(struct hp_walker *w, struct hp_value *array, const struct hp_value *state,
                          bool *pickled) {
    const struct hp_value *dtype = entry(w, state, "dtype");
    uint64_t bytes = dtype->detail >> 8, padding = 0;
    w->anatomy->container = w->anatomy->container ? w->anatomy->container : "joblib";
    *pickled = dtype->kind == HP_V_DTYPE && (char)dtype->detail == 'O';
    if (*pickled)
        return true;
    if (dtype->kind != HP_V_DTYPE || !apply_shape(w, entry(w, state, "shape"), &bytes))
        return hp_fail(w->err, "opcode BUILD gives a joblib array no usable shape and dtype");
    const char *start = w->cursor.at;
    struct hp_str data;
    if ((is_size(entry(w, state, "numpy_array_alignment_bytes")) &&
         !hp_cursor_uint(&w->cursor, 1, &padding)) ||
        !hp_cursor_take(&w->cursor, padding, &data) || !hp_cursor_take(&w->cursor, bytes, &data))
        return hp_fail(w->err,
                       "the joblib array after opcode BUILD needs %" PRIu64
                       " bytes, %zu remain (truncated copy?)",
                       bytes, hp_cursor_left(&w->cursor));
    array->bytes += (uint64_t)(w->cursor.at - start);
    array->hash = hp_combine(array->hash, hp_hash(data));
    return true;
}

static uint64_t element_bytes(struct hp_str storage_class) {
    static const char *const by_size[] = {"*.HalfStorage|*.BFloat16Storage|*.ShortStorage",
                                          "*.FloatStorage|*.IntStorage|*.QInt32Storage",
                                          "*.DoubleStorage|*.LongStorage|*.ComplexFloatStorage",
                                          "*.ComplexDoubleStorage"};
    for (size_t i = 0; i < HP_COUNT(by_size); i++)
        if (hp_glob(by_size[i], storage_class))
            return 2U << i;
    return 1;
}

/* The id is ("storage", class, key, device, number of elements). */
bool hp_claim_storage(struct hp_walker *w, const struct hp_value *id, struct hp_value *result) {
    const struct hp_value *class = hp_child(w, id, 1), *elements = hp_child(w, id, 4);
    struct hp_str key = hp_text_of(w, hp_child(w, id, 2));
    if (w->storage_layout == HP_NO_STORAGES || class->kind != HP_V_GLOBAL || !is_size(elements) ||
        !hp_str_is(hp_text_of(w, hp_child(w, id, 0)), "storage"))
        return true;
    const struct hp_names_table *names = &w->anatomy->names;
    uint32_t index = hp_intern(&w->storage_keys, key);
    if (index == w->storages.len) {
        uint64_t count = elements->detail >> 1;
        if (w->storage_layout == HP_LISTED_STORAGES)
            return hp_fail(w->err, "opcode BINPERSID names tensor data that the archive lacks");
        if (count > w->data.len || w->storage_bytes > w->data.len)
            return hp_fail(w->err, "opcode BINPERSID names more tensor data than the file holds "
                                   "(truncated copy?)");
        uint64_t bytes = count * element_bytes(hp_global_name(names, (uint32_t) class->detail));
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
