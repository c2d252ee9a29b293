/* The actions of opcodes that are too rare to be worth inlining. */
#include "pickle/machine/arrays.h"
#include "pickle/machine/frames.h"

#include <inttypes.h>

bool hp_refuse_target(struct hp_walker *w, enum hp_opcode code, const struct hp_value *target) {
    return hp_refuse(w, code, "cannot apply to a value of type %s",
                     hp_type_name(&w->anatomy->names, target->type).at);
}

static void push_global(struct hp_walker *w, struct hp_str module, struct hp_str name,
                        uint64_t bytes) {
    uint32_t id = hp_global_id(&w->anatomy->names, module, name);
    w->anatomy->names.globals.at[id].uses++;
    if (w->anatomy->names.globals.at[id].maker == HP_MAKES_MANAGER)
        hp_expect_frames(w);
    hp_push(w, HP_V_GLOBAL, HP_T_GLOBAL, hp_combine(HP_T_GLOBAL, id), bytes)->detail = id;
}

bool hp_on_global(struct hp_walker *w, struct hp_op op) {
    struct hp_str name = op.text, module = hp_str_field(&name, '\n');
    if (!module.len || !name.len)
        return hp_refuse(w, op.code, "has an empty name");
    push_global(w, module, name, op.bytes);
    return true;
}

bool hp_on_stack_global(struct hp_walker *w, struct hp_op op) {
    if (!hp_needs(w, op.code, w->stack.len, 2))
        return false;
    w->stack.len -= 2;
    uint32_t ids[] = {w->stack.at[w->stack.len], w->stack.at[w->stack.len + 1]};
    hp_buffer parts[2] = {0};
    uint64_t bytes = op.bytes;
    bool literal = true;
    for (size_t i = 0; i < 2; i++) {
        const struct hp_value *part = &w->values.at[ids[i]];
        if (part->type != HP_T_STR && part->kind <= HP_V_CONTAINER)
            return hp_refuse_target(w, op.code, part);
        literal = literal && hp_is_text(part);
    }
    for (size_t i = 0; i < 2; i++) {
        const struct hp_value *part = &w->values.at[ids[i]];
        if (literal)
            hp_add_text(&parts[i], &w->texts, part->detail, UINT8_MAX);
        bytes += part->first ? 0 : part->bytes;
    }
    push_global(w, hp_buffer_str(&parts[0]),
                literal ? hp_buffer_str(&parts[1]) : hp_str("(computed name)"), bytes);
    for (size_t i = 0; i < 2; i++) {
        if (w->values.at[ids[i]].first)
            hp_adopt(w, hp_top(w), ids[i], HP_AS_CLASS);
        free(parts[i].at);
    }
    return true;
}

bool hp_on_extension(struct hp_walker *w, struct hp_op op) {
    if (!op.number || op.number > INT32_MAX)
        return hp_refuse(w, op.code, "has an impossible code");
    char *name = hp_format("(extension %" PRIu64 ")", op.number);
    push_global(w, hp_str(""), hp_str(name), op.bytes);
    free(name);
    hp_note_hazard(&w->anatomy->extension, op.number, op.offset);
    return true;
}

bool hp_read_inline_array(struct hp_walker *w, struct hp_value *array,
                          const struct hp_value *state) {
    bool pickled = false;
    array->kind = HP_V_OBJECT;
    if (w->outer.waiting)
        return true;
    struct hp_str small = {0};
    if (!hp_take_inline_array(w, array, state, &pickled, &small))
        return false;
    if (small.len && w->frames.seen) { /* It may say where a block's columns stand. */
        uint32_t id = (uint32_t)w->values.len;
        hp_new_value(w, HP_V_STRING, HP_T_BYTES, 0, 0)->detail = hp_keep_block(&w->frames, small);
        w->values.at[id].is_reference = true;
        hp_adopt(w, hp_top(w), id, HP_AS_STATE);
    }
    if (pickled) {
        HP_PUSH(w->marks, (uint32_t)w->floor);
        w->outer.waiting = true;
        w->outer.height = w->floor = w->stack.len;
        w->outer.marks = w->marks.len;
        w->outer.protocols = w->protocols;
        w->outer.memo = w->memo;
        w->memo = (struct hp_memo){0};
    }
    return true;
}

bool hp_on_persistent(struct hp_walker *w, struct hp_op op) {
    if (op.code == HP_OP_BINPERSID && !hp_needs(w, op.code, w->stack.len, 1))
        return false;
    uint32_t id = op.code == HP_OP_BINPERSID ? w->stack.at[--w->stack.len] : 0;
    struct hp_value *result = hp_push(w, HP_V_OBJECT, HP_T_PERSISTENT, ~op.offset, op.bytes);
    if (id)
        hp_adopt(w, result, id, HP_AS_ARGUMENTS);
    w->anatomy->persistent_ids++;
    return hp_claim_storage(w, &w->values.at[id], result);
}

bool hp_on_buffer(struct hp_walker *w, struct hp_op op) {
    hp_push(w, HP_V_OBJECT, HP_T_BUFFER, ~op.offset, op.bytes);
    w->anatomy->buffers++;
    return true;
}

bool hp_on_read_only(struct hp_walker *w, struct hp_op op) {
    if (!hp_needs(w, op.code, w->stack.len, 1))
        return false;
    hp_top(w)->bytes += op.bytes;
    return true;
}

/* Leaves the result alone on the stack, or hands it to the array that it is the contents of. */
bool hp_on_stop(struct hp_walker *w, struct hp_op op) {
    if (!hp_needs(w, op.code, w->stack.len, 1))
        return false;
    w->framing_bytes += op.bytes + w->marks.len - w->outer.marks;
    w->marks.len = w->outer.marks;
    uint32_t result = w->stack.at[w->stack.len - 1];
    for (size_t i = w->outer.height; i + 1 < w->stack.len; i++)
        hp_adopt(w, &w->values.at[result], w->stack.at[i], HP_AS_DISCARDED);
    w->stack.len = w->outer.height;
    w->stopped = !w->outer.waiting;
    if (w->stopped) {
        w->stack.at[w->stack.len++] = result;
        return true;
    }
    w->values.at[result].is_reference = true; /* the wrapper already counts as this array */
    hp_adopt(w, hp_top(w), result, HP_AS_STATE);
    hp_memo_free(&w->memo);
    w->memo = w->outer.memo;
    w->protocols = w->outer.protocols;
    w->floor = w->marks.at[--w->marks.len];
    memset(&w->outer, 0, sizeof w->outer);
    return true;
}
