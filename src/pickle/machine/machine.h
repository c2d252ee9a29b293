/* The machine's stack and memo. These run once or more per opcode, so they are inlined. */
#ifndef HP_PICKLE_MACHINE_H
#define HP_PICKLE_MACHINE_H

#include "pickle/machine/walker.h"

enum { HP_KIND_BITS = 4, HP_DETAIL_SHIFT = HP_KIND_BITS + HP_TYPE_BITS };

/* Sizes stop growing here, which the memo can still hold. */
#define HP_HUGE_SIZE ((uint64_t)UINT32_MAX)

/* Slots from here on are in the sparse part of the memo. */
#define HP_SPARSE_SLOT 0x80000000U

/* Says what is wrong with the opcode. The macro is false, as hp_fail is. */
void hp_blame_opcode(struct hp_walker *w, enum hp_opcode code, const char *format, ...)
    HP_PRINTF(3);
#define hp_refuse(...) (hp_blame_opcode(__VA_ARGS__), hp_false())

/* The slot of any index; if it has none, a new one when `add`, else HP_NONE. */
uint32_t hp_memo_slot(struct hp_memo *memo, uint64_t index, bool add);

/* Replaces the children of the top of the stack by a tally of them. */
void hp_park_children(struct hp_walker *w);

/* Gives the popped values to the top of the stack, so that their bytes stay in the tree. */
void hp_adopt_popped(struct hp_walker *w, enum hp_role role);

/* POP or POP_MARK, whose code has been read. */
bool hp_pop(struct hp_walker *w, enum hp_opcode code);

/* Says that the opcode cannot apply to that value. Always false. */
bool hp_refuse_target(struct hp_walker *w, enum hp_opcode code, const struct hp_value *target);

/* Sets the type, kind and detail of what calling `callee` gives. It may be `callee` itself. */
void hp_name_result(struct hp_walker *w, const struct hp_value *callee,
                    const struct hp_value *arguments, bool is_reduce, struct hp_value *result);

/* Reads what follows the BUILD of joblib's wrapper, or prepares to if it is a pickle. */
bool hp_read_inline_array(struct hp_walker *w, struct hp_value *array,
                          const struct hp_value *state);

/* The byte after the opcode that is running, or 0 at the end. */
HP_HOT char hp_next_code(const struct hp_walker *w) {
    return *(hp_cursor_left(&w->feed.cursor) ? w->feed.cursor.at : "");
}

/* Runs the opcode at the feed's position if it is a string too long to wait for; otherwise gets
 * the rest of it from the source. False if it is damaged or cut short. */
bool hp_read_on(struct hp_walker *w, uint64_t *opcodes);

/* Actions named in HP_OPCODES; the others are in run.c and literals.h. */
bool hp_on_global(struct hp_walker *w, struct hp_op op);
bool hp_on_stack_global(struct hp_walker *w, struct hp_op op);
bool hp_on_extension(struct hp_walker *w, struct hp_op op);
bool hp_on_persistent(struct hp_walker *w, struct hp_op op);
bool hp_on_buffer(struct hp_walker *w, struct hp_op op);
bool hp_on_read_only(struct hp_walker *w, struct hp_op op);
bool hp_on_stop(struct hp_walker *w, struct hp_op op);

static inline void hp_note_hazard(struct hp_hazard *hazard, uint64_t amount, uint64_t offset) {
    if (amount > hazard->amount)
        *hazard = (struct hp_hazard){amount, offset};
}

HP_HOT struct hp_memo_entry *hp_memo_entry(const struct hp_memo *memo, uint32_t slot) {
    return slot < HP_SPARSE_SLOT ? &memo->dense.at[slot] : &memo->sparse.at[slot - HP_SPARSE_SLOT];
}

HP_HOT uint64_t hp_pack(const struct hp_value *value) {
    return value->detail << HP_DETAIL_SHIFT | value->type << HP_KIND_BITS | value->kind;
}

/* Adds a value that is not on the stack. Pointers to other values do not survive this. */
HP_HOT struct hp_value *hp_new_value(struct hp_walker *w, enum hp_value_kind kind, uint32_t type,
                                     uint64_t hash, uint64_t bytes) {
    if (__builtin_expect(w->values.len == w->values.cap, 0)) {
        if (w->values.len >= UINT32_MAX / 2)
            hp_out_of_memory();
        HP_RESERVE(w->values, w->values.len + 1);
        HP_RESERVE(w->stack, w->values.cap); /* which can never be the longer of the two */
    }
    struct hp_value *value = &w->values.at[w->values.len++];
    /* Field by field: from an initialiser, GCC clears it all and then stores again. */
    value->hash = hash;
    value->detail = 0;
    value->bytes = bytes;
    value->first = value->last = value->next = 0;
    value->slot = HP_NONE;
    value->type = type;
    value->kind = (uint8_t)kind;
    value->role = HP_AS_ROOT;
    value->is_reference = value->is_known_key = false;
    return value;
}

HP_HOT struct hp_value *hp_push(struct hp_walker *w, enum hp_value_kind kind, uint32_t type,
                                uint64_t hash, uint64_t bytes) {
    uint32_t id = (uint32_t)w->values.len;
    struct hp_value *value = hp_new_value(w, kind, type, hash, bytes);
    w->stack.at[w->stack.len++] = id;
    return value;
}

/* What changes of a parent while it gets children, so that a loop can keep it in registers. */
struct hp_adoption {
    struct hp_value *values;
    uint32_t *link;
    uint64_t hash;
};

HP_HOT struct hp_adoption hp_start_adoption(const struct hp_walker *w, struct hp_value *parent) {
    return (struct hp_adoption){w->values.at,
                                parent->last ? &w->values.at[parent->last].next : &parent->first,
                                parent->hash};
}

/* Only now is the child known to be complete. */
HP_HOT void hp_adopt_next(struct hp_walker *w, struct hp_adoption *a, uint32_t id, unsigned role) {
    struct hp_value *child = &a->values[id];
    a->hash = hp_combine(a->hash, child->hash);
    if (child->kind >= HP_V_CONTAINER && !child->is_reference && child->slot != HP_NONE)
        hp_memo_entry(&w->memo, child->slot)->hash = child->hash;
    child->role = (uint8_t)role;
    *a->link = id;
    a->link = &child->next;
}

HP_HOT void hp_end_adoption(struct hp_value *parent, struct hp_adoption a, uint32_t last) {
    parent->hash = a.hash;
    parent->last = last;
}

/* Makes the value `id` the parent's last child. */
HP_HOT void hp_adopt(struct hp_walker *w, struct hp_value *parent, uint32_t id, unsigned role) {
    struct hp_adoption adoption = hp_start_adoption(w, parent);
    hp_adopt_next(w, &adoption, id, role);
    hp_end_adoption(parent, adoption, id);
}

/* Takes the last mark off, and gives the height of the stack at it. */
HP_HOT bool hp_take_mark(struct hp_walker *w, enum hp_opcode code, size_t *height) {
    *height = w->floor;
    if (w->marks.len == w->outer.marks)
        return hp_refuse(w, code, "has no MARK before it");
    w->floor = w->marks.at[--w->marks.len];
    return true;
}

/* Checks that `count` values lie below `height` and above the last mark. */
HP_HOT bool hp_needs(struct hp_walker *w, enum hp_opcode code, size_t height, size_t count) {
    return __builtin_expect(height >= w->floor + count, 1) ||
           hp_refuse(w, code, "finds too few values on the stack");
}

#endif
