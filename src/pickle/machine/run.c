/* Runs a pickle's opcodes on stand-ins, checking each as the real unpickler would. */
#include "pickle/machine/arrays.h"
#include "pickle/machine/literals.h"

#include <inttypes.h>

enum { LONGEST_CHECKED_FRAME = 4 << 20 };

HP_HOT bool hp_on_proto(struct hp_walker *w, struct hp_op op) {
    if (op.number > HP_HIGHEST_PROTOCOL)
        return hp_fail(w->err, "opcode PROTO asks for protocol %" PRIu64 "; the highest is %d",
                       op.number, HP_HIGHEST_PROTOCOL);
    w->protocols |= 1U << op.number;
    w->framing_bytes += op.bytes;
    return true;
}

HP_HOT bool hp_on_frame(struct hp_walker *w, struct hp_op op) {
    w->framing_bytes += op.bytes;
    /* A longer frame that is cut short fails at one of its opcodes. */
    if (op.number <= hp_cursor_left(&w->feed.cursor) || op.number > LONGEST_CHECKED_FRAME)
        return true;
    size_t left = hp_feed_peek(&w->feed, op.number + 1).len;
    return left >= op.number || hp_cut_short(w->err, op.code, op.number, left);
}

HP_HOT bool hp_on_mark(struct hp_walker *w, struct hp_op op) {
    (void)op;
    HP_PUSH(w->marks, (uint32_t)w->floor);
    w->floor = w->stack.len;
    return true;
}

HP_HOT bool hp_on_pop(struct hp_walker *w, struct hp_op op) {
    return hp_pop(w, op.code);
}

HP_HOT void push_reference(struct hp_walker *w, struct hp_memo_entry entry, uint32_t slot,
                           uint64_t bytes) {
    enum hp_value_kind kind = entry.packed & ((1U << HP_KIND_BITS) - 1);
    uint32_t type = (uint32_t)(entry.packed >> HP_KIND_BITS) & ((1U << HP_TYPE_BITS) - 1);
    struct hp_value *value = hp_push(w, kind, type, entry.hash, bytes);
    value->detail = entry.packed >> HP_DETAIL_SHIFT;
    value->slot = slot;
    value->is_reference = true;
    if (kind == HP_V_GLOBAL)
        w->anatomy->names.globals.at[value->detail].uses++;
}

static bool hp_on_dup(struct hp_walker *w, struct hp_op op) {
    if (!hp_needs(w, op.code, w->stack.len, 1))
        return false;
    const struct hp_value *top = hp_top(w);
    push_reference(w, (struct hp_memo_entry){top->hash, hp_pack(top)}, top->slot, op.bytes);
    return true;
}

HP_HOT bool memo_index(struct hp_walker *w, struct hp_op op, uint64_t *index) {
    uint64_t number = op.code == HP_OP_MEMOIZE ? w->memo.count : op.number;
    if ((op.code == HP_OP_GET || op.code == HP_OP_PUT) &&
        !hp_str_to_u64(hp_str_trim(op.text), &number))
        return hp_refuse(w, op.code, "holds no index");
    *index = number;
    return true;
}

HP_HOT bool hp_on_get(struct hp_walker *w, struct hp_op op) {
    uint64_t index;
    if (!memo_index(w, op, &index))
        return false;
    uint32_t slot =
        index < w->memo.dense.len ? (uint32_t)index : hp_memo_slot(&w->memo, index, false);
    if (slot == HP_NONE || !hp_memo_entry(&w->memo, slot)->packed)
        return hp_refuse(w, op.code, "refers to object %" PRIu64 ", which was never stored", index);
    if (op.code == HP_OP_GET)
        w->old_bytes += op.bytes - (index > UINT8_MAX ? 5 : 2);
    push_reference(w, *hp_memo_entry(&w->memo, slot), slot, op.bytes);
    if (__builtin_expect(w->popped.len != 0, 0))
        hp_adopt_popped(w, HP_AS_ITEM);
    return true;
}

HP_HOT bool hp_on_put(struct hp_walker *w, struct hp_op op) {
    struct hp_memo *memo = &w->memo;
    uint64_t index;
    if (!memo_index(w, op, &index) || !hp_needs(w, op.code, w->stack.len, 1))
        return false;
    struct hp_value *top = hp_top(w);
    if (index == memo->dense.len && index < memo->dense.cap && index < HP_SPARSE_SLOT &&
        !memo->sparse.len) {
        top->slot = (uint32_t)memo->dense.len++;
        memo->count++;
    } else {
        top->slot = hp_memo_slot(memo, index, true);
        memo->count += !hp_memo_entry(memo, top->slot)->packed;
        hp_note_hazard(&w->anatomy->memo_index, index, op.offset);
    }
    /* Until a container is complete, a reference to it equals no reference to another. */
    uint64_t hash = top->kind >= HP_V_CONTAINER ? ~op.offset : top->hash;
    *hp_memo_entry(memo, top->slot) = (struct hp_memo_entry){hash, hp_pack(top)};
    top->bytes += op.bytes;
    if (op.code != HP_OP_MEMOIZE)
        w->old_bytes += op.bytes - 1;
    return true;
}

HP_HOT bool hp_on_empty(struct hp_walker *w, struct hp_op op) {
    uint32_t type = op.code == HP_OP_EMPTY_LIST   ? HP_T_LIST
                    : op.code == HP_OP_EMPTY_DICT ? HP_T_DICT
                                                  : HP_T_SET;
    hp_push(w, HP_V_CONTAINER, type, hp_combine(type, 0), op.bytes);
    return true;
}

/* The work of hashing a value. Huge integers are slow to hash, and easily made to collide. */
HP_HOT uint64_t size_as_key(const struct hp_value *value) {
    if (value->kind == HP_V_INTEGER)
        return value->detail >> 61 ? HP_HUGE_SIZE : 1;
    return value->kind == HP_V_TUPLE ? value->detail : 1;
}

/* Replaces what lies from `height` up by a tuple of it. */
HP_HOT void make_tuple(struct hp_walker *w, size_t height, uint32_t type, uint64_t bytes) {
    size_t count = w->stack.len - height;
    uint32_t id = (uint32_t)w->values.len;
    struct hp_value *tuple = hp_new_value(w, HP_V_TUPLE, type, hp_combine(type, 0), bytes);
    bool indexed = type == HP_T_TUPLE && count <= HP_SHORT_TUPLE;
    uint64_t size = 1;
    for (size_t i = 0; i < count; i++) {
        size += size_as_key(hp_stack_at(w, height + i));
        hp_adopt(w, tuple, w->stack.at[height + i], indexed ? HP_AS_INDEX + i : HP_AS_ITEM);
    }
    tuple->detail = size < HP_HUGE_SIZE ? size : HP_HUGE_SIZE;
    w->stack.at[height] = id;
    w->stack.len = height + 1;
}

HP_HOT bool hp_on_tuple(struct hp_walker *w, struct hp_op op) {
    bool marked = op.code == HP_OP_TUPLE || op.code == HP_OP_FROZENSET;
    size_t count = marked || op.code == HP_OP_EMPTY_TUPLE ? 0 : op.code - HP_OP_TUPLE1 + 1;
    size_t height = w->stack.len - count;
    if (marked ? !hp_take_mark(w, op.code, &height) : !hp_needs(w, op.code, w->stack.len, count))
        return false;
    make_tuple(w, height, op.code == HP_OP_FROZENSET ? HP_T_FROZENSET : HP_T_TUPLE, 1 + marked);
    if (op.code == HP_OP_FROZENSET)
        hp_note_hazard(&w->anatomy->key_size, hp_top(w)->detail, op.offset);
    return true;
}

HP_HOT void adopt_items(struct hp_walker *w, struct hp_value *container, size_t height) {
    struct hp_adoption adoption = hp_start_adoption(w, container);
    const uint32_t *end = w->stack.at + w->stack.len;
    for (const uint32_t *id = w->stack.at + height; id < end; id++)
        hp_adopt_next(w, &adoption, *id, HP_AS_ITEM);
    hp_end_adoption(container, adoption, end[-1]);
}

/* Not inlined, since its loop needs every register. */
static __attribute__((noinline)) void adopt_entries(struct hp_walker *w, struct hp_value *container,
                                                    size_t height, uint64_t offset) {
    struct hp_adoption adoption = hp_start_adoption(w, container);
    const uint32_t *end = w->stack.at + w->stack.len;
    for (const uint32_t *id = w->stack.at + height; id < end; id += 2) {
        struct hp_value *key = &adoption.values[id[0]];
        bool named = hp_is_text(key) && !key->first;
        if (!named)
            hp_note_hazard(&w->anatomy->key_size, size_as_key(key), offset);
        key->is_known_key = named && key->is_reference;
        hp_adopt_next(w, &adoption, id[0], HP_AS_KEY);
        hp_adopt_next(w, &adoption, id[1], named ? HP_AS_ENTRY : HP_AS_ITEM);
    }
    hp_end_adoption(container, adoption, end[-1]);
}

/* Moves what lies from `height` up into the container. */
HP_HOT bool fill(struct hp_walker *w, struct hp_op op, struct hp_value *container, size_t height,
                 bool pairs) {
    size_t end = w->stack.len;
    if (pairs && (end - height) % 2)
        return hp_refuse(w, op.code, "has a key without a value");
    if (height < end && pairs)
        adopt_entries(w, container, height, op.offset);
    else if (height < end)
        adopt_items(w, container, height);
    for (size_t i = height; op.code == HP_OP_ADDITEMS && i < end; i++)
        hp_note_hazard(&w->anatomy->key_size, size_as_key(hp_stack_at(w, i)), op.offset);
    w->stack.len = height;
    return true;
}

static bool hp_on_filled(struct hp_walker *w, struct hp_op op) {
    size_t height;
    if (!hp_take_mark(w, op.code, &height))
        return false;
    uint32_t id = (uint32_t)w->values.len, type = op.code == HP_OP_DICT ? HP_T_DICT : HP_T_LIST;
    struct hp_value *container = hp_new_value(w, HP_V_CONTAINER, type, hp_combine(type, 0), 2);
    if (!fill(w, op, container, height, type == HP_T_DICT))
        return false;
    w->stack.at[w->stack.len++] = id;
    w->old_bytes++;
    return true;
}

HP_HOT bool hp_on_add(struct hp_walker *w, struct hp_op op) {
    bool pairs = op.code == HP_OP_SETITEM || op.code == HP_OP_SETITEMS;
    bool marked = op.code != HP_OP_SETITEM && op.code != HP_OP_APPEND;
    size_t height = w->stack.len - 1 - pairs;
    if (marked ? !hp_take_mark(w, op.code, &height) || !hp_needs(w, op.code, height, 1)
               : !hp_needs(w, op.code, w->stack.len, 2 + pairs))
        return false;
    struct hp_value *container = hp_stack_at(w, height - 1);
    uint32_t type = pairs ? HP_T_DICT : op.code == HP_OP_ADDITEMS ? HP_T_SET : HP_T_LIST;
    if (container->type != type && container->kind <= HP_V_CONTAINER &&
        container->kind != HP_V_GLOBAL && container->type != HP_T_BYTEARRAY)
        return hp_refuse_target(w, op.code, container);
    container->bytes += 1 + marked;
    w->old_bytes += !marked && container->first;
    size_t end = w->stack.len;
    if (!fill(w, op, container, height, pairs))
        return false;
    if (__builtin_expect(w->frames.seen, 0) && hp_fill_frame(w, end))
        return true;
    /* An object's state is left whole, as its keys are attributes and it may be looked into. */
    if (w->values.len - w->stack.at[height - 1] > w->park_values && hp_next_code(w) != HP_OP_BUILD)
        hp_park_children(w);
    return true;
}

/* Replaces the callee at `height`, and the arguments above it, by the result. */
HP_HOT bool call(struct hp_walker *w, struct hp_op op, size_t height) {
    /* Volatile, or both are read in one load, which waits for their two stores. */
    const volatile uint32_t *ids = &w->stack.at[height];
    uint32_t id = ids[0], arguments_id = ids[1];
    const struct hp_value *callee = &w->values.at[id], *arguments = &w->values.at[arguments_id];
    if (callee->kind < HP_V_GLOBAL || callee->kind == HP_V_CONTAINER)
        return hp_refuse_target(w, op.code, callee);
    if (arguments->type != HP_T_TUPLE && arguments->kind <= HP_V_CONTAINER)
        return hp_refuse(w, op.code, "has arguments that are not a tuple");
    hp_note_hazard(&w->anatomy->key_size, size_as_key(arguments), op.offset);
    struct hp_value *result = &w->values.at[id];
    if (callee->first) { /* A class that is defined right here stays a value of its own. */
        w->stack.at[height] = (uint32_t)w->values.len;
        result = hp_new_value(w, HP_V_OBJECT, HP_T_UNKNOWN, 0, 0);
        hp_adopt(w, result, id, HP_AS_CLASS);
        callee = &w->values.at[id];
        arguments = &w->values.at[arguments_id];
    }
    result->hash = hp_combine(callee->hash, 1);
    result->bytes += op.bytes;
    result->slot = HP_NONE;
    result->is_reference = false;
    hp_name_result(w, callee, arguments, op.code == HP_OP_REDUCE, result);
    if (arguments->first || arguments->is_reference) {
        hp_adopt(w, result, arguments_id, HP_AS_ARGUMENTS);
    } else {
        result->bytes += arguments->bytes;
        w->values.len -= arguments_id == w->values.len - 1;
    }
    if (op.code == HP_OP_NEWOBJ_EX)
        hp_adopt(w, result, w->stack.at[height + 2], HP_AS_ARGUMENTS);
    w->stack.len = height + 1;
    if (__builtin_expect(w->frames.seen, 0))
        hp_name_columns(w);
    return true;
}

HP_HOT bool hp_on_call(struct hp_walker *w, struct hp_op op) {
    size_t count = op.code == HP_OP_NEWOBJ_EX ? 3 : 2;
    return hp_needs(w, op.code, w->stack.len, count) && call(w, op, w->stack.len - count);
}

/* Python 2's old-style instances. */
static bool hp_on_instance(struct hp_walker *w, struct hp_op op) {
    size_t height;
    if (!hp_take_mark(w, op.code, &height))
        return false;
    if (op.code == HP_OP_OBJ && w->stack.len == height)
        return hp_refuse(w, op.code, "has no class");
    make_tuple(w, height + (op.code == HP_OP_OBJ), HP_T_TUPLE, 1);
    if (op.code == HP_OP_INST) {
        uint32_t arguments = w->stack.at[--w->stack.len];
        if (!hp_on_global(w, op))
            return false;
        w->stack.at[w->stack.len++] = arguments;
        op.bytes = 0;
    }
    return call(w, op, height);
}

HP_HOT bool hp_on_build(struct hp_walker *w, struct hp_op op) {
    if (!hp_needs(w, op.code, w->stack.len, 2))
        return false;
    uint32_t state = w->stack.at[--w->stack.len];
    struct hp_value *object = hp_top(w);
    if (object->kind <= HP_V_CONTAINER && object->kind != HP_V_GLOBAL)
        return hp_refuse_target(w, op.code, object);
    object->bytes += op.bytes;
    w->anatomy->names.types.at[object->type].traits |= HP_STATEFUL;
    hp_adopt(w, object, state, HP_AS_STATE);
    if (object->kind == HP_V_DTYPE)
        hp_complete_dtype(w, object, &w->values.at[state]);
    if (object->kind == HP_V_DTYPE && object->slot != HP_NONE)
        hp_memo_entry(&w->memo, object->slot)->packed = hp_pack(object);
    if (object->kind == HP_V_INLINE_ARRAY)
        return hp_read_inline_array(w, object, &w->values.at[state]);
    if (object->type == HP_T_ARRAY)
        hp_complete_array(w, object, &w->values.at[state]);
    if (__builtin_expect(w->frames.seen, 0))
        hp_name_columns(w);
    return true;
}

/* One byte can make a value, and those outside any finished container cannot be summed yet. */
enum { CHECK_BYTES = 1 << 20 };

static bool has_room(const struct hp_walker *w) {
    if (hp_within_limit(w->limits, HP_LIMIT_LENGTH, w->values.len, w->err))
        return true;
    hp_error_prefix(w->err, "too many values wait on the stack");
    return false;
}

/* Stops a byte early, so that an action can always see what follows its opcode. */
HP_HOT struct hp_cursor at_hand(const struct hp_feed *feed) {
    struct hp_cursor cursor = feed->cursor;
    cursor.end -= !feed->ended && cursor.at < cursor.end;
    return cursor;
}

#define IS_LONG(code, layout, width, op)                                                           \
    (((code) == HP_OP_STRING || (code) == HP_OP_UNICODE ||                                         \
      ((layout) == HP_COUNTED && (width) > 1 && (code) != HP_OP_LONG4)) &&                         \
     (op).text.len > HP_PIECE_BYTES)

enum outcome { DONE, NOT_AT_HAND, REFUSED };

/* A function for each opcode, so that the compiler specialises its action for its code and layout,
 * and has taken `op` apart into registers before they all become one. */
#define DEFINE(name, value, protocol, layout, width, action)                                       \
    HP_HOT enum outcome run_##name(struct hp_walker *w, struct hp_cursor *cursor,                  \
                                   uint64_t offset) {                                              \
        const char *start = cursor->at++;                                                          \
        struct hp_op op = {.code = (value), .offset = offset};                                     \
        if ((protocol) == 1)                                                                       \
            w->binary = true;                                                                      \
        if (__builtin_expect(!hp_take_argument(cursor, layout, width, &op) ||                      \
                                 IS_LONG(value, layout, width, op),                                \
                             0))                                                                   \
            return NOT_AT_HAND;                                                                    \
        op.bytes = (uint64_t)(cursor->at - start);                                                 \
        w->feed.cursor.at = cursor->at;                                                            \
        return __builtin_expect(hp_on_##action(w, op), 1) ? DONE : REFUSED;                        \
    }

HP_OPCODES(DEFINE)

/* A jump after each opcode is predicted better than one that they all share. */
#define RUN_NEXT                                                                                   \
    start = cursor.at;                                                                             \
    if (__builtin_expect(start >= pause || !places[(unsigned char)*start], 0))                     \
        goto paused;                                                                               \
    goto *places[(unsigned char)*start];

#define PLACE(name, value, ...) [value] = &&at_##name,

#define RUN(name, value, ...)                                                                      \
    at_##name : outcome = run_##name(w, &cursor, origin + (uintptr_t)start);                       \
    if (outcome != DONE)                                                                           \
        goto paused;                                                                               \
    opcodes++;                                                                                     \
    if (((value) == HP_OP_STOP && w->stopped) ||                                                   \
        (((value) == HP_OP_BUILD || (value) == HP_OP_FRAME) && w->feed.offset != offset))          \
        return count_opcodes(w, opcodes);                                                          \
    if ((value) == HP_OP_BUILD)                                                                    \
        cursor.at = w->feed.cursor.at;                                                             \
    RUN_NEXT

static bool refused_at(struct hp_walker *w, uint64_t offset) {
    w->failed_at = offset;
    hp_error_prefix(w->err, "byte %" PRIu64, offset);
    return false;
}

HP_HOT bool count_opcodes(struct hp_walker *w, uint64_t opcodes) {
    w->anatomy->opcodes += opcodes;
    return true;
}

/* Runs opcodes until the pickle stops, the feed moves on, or it is time to check for room. */
static bool run_at_hand(struct hp_walker *w) {
    static const void *const places[UINT8_MAX + 1] = {HP_OPCODES(PLACE)};
    struct hp_cursor cursor = at_hand(&w->feed);
    const uint64_t offset = w->feed.offset, origin = offset - (uintptr_t)cursor.start;
    const char *start,
        *pause = hp_cursor_left(&cursor) > CHECK_BYTES ? cursor.at + CHECK_BYTES : cursor.end;
    uint64_t opcodes = 0;
    enum outcome outcome = DONE;
    RUN_NEXT
    HP_OPCODES(RUN)
paused:
    if (outcome == REFUSED)
        return refused_at(w, origin + (uintptr_t)start);
    w->feed.cursor.at = start;
    count_opcodes(w, opcodes);
    uint64_t next = hp_feed_offset(&w->feed);
    return (has_room(w) && hp_read_on(w, &w->anatomy->opcodes)) || refused_at(w, next);
}

static void note_protocol(struct hp_walker *w, uint64_t bytes) {
    struct hp_anatomy *a = w->anatomy;
    unsigned protocol = 31 - (unsigned)__builtin_clz(w->protocols);
    if (!a->streams || protocol < a->oldest_protocol)
        a->oldest_protocol = protocol;
    if (protocol > a->protocol)
        a->protocol = protocol;
    enum { NEW_HEADER_BYTES = 9 };
    /* numpy and torch choose the protocol themselves, and torch's safe loader needs protocol 2. */
    bool is_old = protocol < 4 && !(a->container && hp_glob("npy|torch*", hp_str(a->container)));
    a->old_streams += is_old;
    if (is_old && w->old_bytes > NEW_HEADER_BYTES && w->old_bytes < bytes)
        a->old_protocol_bytes += w->old_bytes - NEW_HEADER_BYTES;
    a->streams++;
}

bool hp_walk(struct hp_walker *w, bool keep) {
    uint64_t start = hp_feed_offset(&w->feed), framing_before = w->framing_bytes;
    uint64_t tallied_before = w->tally->bytes;
    w->values.len = 1;
    w->stack.len = w->floor = w->protocols = 0;
    w->old_bytes = 0;
    for (w->stopped = w->binary = false; !w->stopped;)
        if (!run_at_hand(w))
            return false;
    w->protocols = w->protocols ? w->protocols : 1U << w->binary;
    hp_relay_wait(w->relay);
    uint64_t bytes = hp_feed_offset(&w->feed) - start;
    note_protocol(w, bytes);
    hp_top(w)->role = HP_AS_ROOT;
    if (keep)
        hp_tally_values(&w->tallier, w->tally, &w->values, w->stack.at[0]);
    else
        w->framing_bytes = framing_before + bytes - (w->tally->bytes - tallied_before);
    return true;
}
