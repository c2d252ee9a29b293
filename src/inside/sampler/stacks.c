#include "inside/sampler/stacks.h"

#include "base/intern.h"
#include "inside/ledger/ledger.h"
#include "inside/ledger/output.h"
#include "inside/sampler/callee.h"
#include "inside/sampler/code.h"

enum {
    MAX_DEPTH = 1024,
    MAX_REMEMBERED = 250000, /* about 20 MB */
    FRAME_BYTES = 160,
    ATTEMPTS = 24,
    TRUSTED_NS = 50 * 1000 * 1000, /* for so long, an address is taken to hold the same object */
    MOST_TRUSTED_NS = 8 * TRUSTED_NS,
    AGE_PER_TRUST = 4,
};

struct known_code {
    struct hp_code code;
    int64_t found_ns, checked_ns;
    enum hp_code_role role;
    bool imports;
};

/* An instruction that has been seen running. */
struct spot {
    uint32_t frame;
    struct hp_instruction instruction;
    hp_address callee; /* as last seen, with its frame or HP_NONE */
    uint32_t callee_frame;
    int64_t named_ns;
};

/* A frame as it was copied, before anything is looked up. */
struct raw_frame {
    hp_address address, code, values;
    intptr_t position;
    bool freed; /* up to 3.10; it still tells where the thread was a moment ago */
};

static struct {
    HP_VEC(struct known_code) codes;
    HP_VEC(struct spot) spots;
    struct hp_map code_index, spot_index, stack_index;
    struct hp_interner frames;
    hp_buffer record, name;
    hp_ids path; /* the frames of the stack being read, innermost first */
} seen;

static struct hp_snapshot snapshot;

static uint32_t frame_for(char kind, struct hp_str name, struct hp_str file, uint32_t first_line,
                          uint32_t line) {
    seen.record.len = 0;
    hp_buffer_printf(&seen.record, "F\t%c\t%u\t%u", kind, first_line, line);
    hp_record_add_text(&seen.record, name);
    hp_record_add_text(&seen.record, file);
    size_t known = seen.frames.strings.len;
    uint32_t id = hp_intern(&seen.frames, hp_buffer_str(&seen.record));
    if (id == known)
        hp_output_line("%s", seen.record.at);
    return id;
}

static uint32_t builtin_frame(struct hp_str name) {
    return frame_for('c', name, hp_str(""), 0, 0);
}

static uint32_t gap_frame(void) {
    return frame_for('g', hp_str(""), hp_str(""), 0, 0);
}

static uint32_t stack_for(uint32_t parent, uint32_t frame) {
    uint32_t *id = hp_map_at(&seen.stack_index, hp_pair(parent, frame));
    if (*id == HP_NONE) {
        *id = (uint32_t)seen.stack_index.len;
        hp_output_line("N\t%u\t%u", parent, frame);
    }
    return *id;
}

uint32_t hp_stack_marked(uint32_t stack, const char *mark) {
    return stack_for(stack, builtin_frame(hp_str(mark)));
}

uint32_t hp_stack_lost(void) {
    return stack_for(0, gap_frame());
}

/* Checking the codes of a deep stack is most of a tick. In a service, those that have lasted stay;
 * a notebook defines its functions again. */
static int64_t trust_in(const struct known_code *known) {
    int64_t earned = hp_ledger.serving ? (known->checked_ns - known->found_ns) / AGE_PER_TRUST : 0;
    return earned < TRUSTED_NS ? TRUSTED_NS : earned < MOST_TRUSTED_NS ? earned : MOST_TRUSTED_NS;
}

/* The code of a module or class is freed as soon as it has run, and its address is used again. */
static bool is_current(struct known_code *known, hp_address address, int64_t now_ns) {
    struct hp_code_head head;
    if (known->code.head.flags & HP_CODE_FUNCTION && now_ns - known->checked_ns < trust_in(known))
        return true;
    if (!hp_code_head_read(address, &head) || head.name != known->code.head.name ||
        head.file != known->code.head.file || head.lines != known->code.head.lines ||
        head.unit_count != known->code.head.unit_count)
        return false;
    known->checked_ns = now_ns;
    return true;
}

static uint32_t code_for(hp_address address, int64_t now_ns) {
    uint32_t id = hp_map_get(&seen.code_index, address);
    if (id != HP_NONE && is_current(&seen.codes.at[id], address, now_ns))
        return id;
    struct known_code known = {.found_ns = now_ns, .checked_ns = now_ns};
    if (!hp_code_read(address, &known.code))
        return HP_NONE;
    known.role = hp_code_role(&known.code);
    known.imports = hp_str_is(hp_buffer_str(&known.code.name), "_find_and_load");
    HP_PUSH(seen.codes, known);
    return *hp_map_at(&seen.code_index, address) = (uint32_t)seen.codes.len - 1;
}

static struct spot *spot_for(uint32_t code_id, intptr_t position) {
    uint32_t *id = hp_map_at(&seen.spot_index, hp_pair(code_id, (uint32_t)position));
    if (*id == HP_NONE) {
        struct hp_code *code = &seen.codes.at[code_id].code;
        *id = (uint32_t)seen.spots.len;
        uint32_t frame = frame_for('p', hp_buffer_str(&code->name), hp_buffer_str(&code->file),
                                   (uint32_t)code->head.first_line, hp_code_line(code, position));
        HP_PUSH(seen.spots, {frame, hp_code_instruction(code, position), .callee_frame = HP_NONE});
    }
    return &seen.spots.at[*id];
}

/* From 3.14, the low bits of a reference in a frame are flags. */
static hp_address untagged(hp_address reference) {
    return reference & ~(hp_address)3;
}

static hp_address value_at(hp_address values, int slot) {
    return untagged(hp_snapshot_word(&snapshot, values + (hp_address)slot * HP_WORD));
}

static uint32_t callee_frame(struct spot *spot, hp_address values, int64_t now_ns) {
    int slot = spot->instruction.callee_slot;
    if (slot < 0)
        return HP_NONE;
    /* Up to 3.12, an empty slot comes first unless the callee is a method. */
    hp_address callee = value_at(values, slot);
    callee = callee ? callee : value_at(values, slot + 1);
    if (callee != spot->callee || now_ns - spot->named_ns >= TRUSTED_NS) {
        bool named =
            (spot->instruction.iterates ? hp_name_iterator : hp_name_callee)(callee, &seen.name);
        spot->callee = callee;
        spot->named_ns = now_ns;
        spot->callee_frame = named ? builtin_frame(hp_buffer_str(&seen.name)) : HP_NONE;
    }
    return spot->callee_frame;
}

static bool copy_frame(hp_address address, struct raw_frame *frame, hp_address *caller) {
    const struct hp_layout *at = &hp_layout;
    char copy[FRAME_BYTES];
    size_t size = (size_t)(hp_has_light_frames() ? at->frame_locals : at->frame_position + HP_WORD);
    if (size > sizeof copy || !hp_snapshot_read(&snapshot, address, copy, size))
        return false;
    hp_address code = untagged(hp_word_in(copy, at->frame_code));
    *frame = (struct raw_frame){
        address, code, hp_has_light_frames() ? 0 : hp_word_in(copy, at->frame_values),
        hp_code_position(code, copy), !hp_has_light_frames() && !hp_word_in(copy, 0)};
    *caller = hp_word_in(copy, at->frame_back);
    return true;
}

/* Finds the frame's code, and where its values are. HP_NONE if the two do not fit together, as
 * when the frame had ended and its memory was in use again. */
static uint32_t identify(struct raw_frame *frame, int64_t now_ns) {
    uint32_t id = code_for(frame->code, now_ns);
    if (id == HP_NONE)
        return HP_NONE;
    const struct hp_code_head *head = &seen.codes.at[id].code.head;
    if (hp_has_light_frames())
        frame->values =
            frame->address + hp_layout.frame_locals + (hp_address)head->local_count * HP_WORD;
    if (frame->position >= -1 && frame->position < head->unit_count)
        return id;
    seen.codes.at[id].checked_ns -= MOST_TRUSTED_NS;
    return HP_NONE;
}

static hp_address innermost_frame(hp_address thread_state) {
    hp_address frame = hp_peek_word(thread_state + hp_layout.thread_frame);
    return hp_layout.cframe_frame < 0 ? frame : hp_peek_word(frame + hp_layout.cframe_frame);
}

/* Fills `seen.path`, and all of `stack` but its id. Fails if the thread changed its stack in a way
 * that shows. */
static bool read_frames(hp_address next, int64_t now_ns, struct hp_stack *stack) {
    int32_t flags = 0;
    bool importing = false;
    snapshot.taken = 0;
    seen.path.len = 0;
    *stack = (struct hp_stack){0};
    struct raw_frame frame = {0};
    hp_address passed = 0; /* frames that were used again meanwhile can form a circle */
    for (unsigned depth = 0; next; depth++) {
        passed = depth & (depth - 1) ? passed : next;
        if (depth == MAX_DEPTH) {
            HP_PUSH(seen.path, gap_frame());
            return true;
        }
        if (!copy_frame(next, &frame, &next) || next == passed)
            return false;
        if (frame.code == (hp_address)hp_layout.none)
            continue;
        uint32_t code = identify(&frame, now_ns);
        if (code == HP_NONE)
            return false;
        flags = seen.codes.at[code].code.head.flags;
        stack->in_coroutine = stack->in_coroutine || flags & HP_CODE_COROUTINE;
        importing = importing || seen.codes.at[code].imports;
        enum hp_code_role role = seen.codes.at[code].role;
        if (role == HP_HIDDEN)
            continue;
        struct spot *spot = spot_for(code, frame.position);
        if (flags & HP_CODE_COROUTINE && !stack->has_innermost && !importing) {
            stack->has_innermost = true;
            stack->innermost = (struct hp_coroutine){code, spot->frame};
        }
        uint32_t callee = callee_frame(spot, frame.values, now_ns);
        if (callee != HP_NONE)
            HP_PUSH(seen.path, callee);
        HP_PUSH(seen.path, spot->frame);
        if (role == HP_STARTS_RECORDER)
            seen.path.len = 0;
        if (role != HP_SHOWN)
            return true;
    }
    /* A generator that has yielded meanwhile has let go of its caller, and a freed frame may lead
     * only to others. */
    return !frame.freed && !(flags & (HP_CODE_GENERATOR | HP_CODE_COROUTINE));
}

static uint32_t stack_of_path(void) {
    uint32_t stack = 0;
    while (seen.path.len)
        stack = stack_for(stack, seen.path.at[--seen.path.len]);
    return stack;
}

struct hp_stack hp_stack_of_thread(hp_address thread_state, int64_t now_ns) {
    struct hp_stack stack = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!read_frames(innermost_frame(thread_state), now_ns, &stack))
            continue;
        stack.id = stack_of_path();
        return stack;
    }
    return (struct hp_stack){.id = HP_NONE};
}

uint32_t hp_stack_of_greenlet(hp_address greenlet, int64_t now_ns) {
    hp_address state = hp_peek_word(greenlet + hp_layout.greenlet_state);
    hp_address frame = hp_peek_word(state + hp_layout.greenlet_frame);
    if (frame && hp_has_light_frames())
        frame = hp_peek_word(frame + HP_FRAME_OF_OBJECT);
    return read_frames(frame, now_ns, &(struct hp_stack){0}) ? stack_of_path() : 0;
}

static hp_address frame_of_coroutine(hp_address object) {
    hp_address type = hp_snapshot_word(&snapshot, object + HP_OBJECT_TYPE);
    if (type != (hp_address)hp_layout.coroutine_type &&
        type != (hp_address)hp_layout.generator_type)
        return 0;
    hp_address field = object + hp_layout.coroutine_frame;
    return hp_has_light_frames() ? field : hp_snapshot_word(&snapshot, field);
}

uint32_t hp_stack_of_coroutine(hp_address next, int64_t now_ns) {
    uint32_t stack = 0;
    struct raw_frame frame;
    hp_address caller;
    snapshot.taken = 0;
    for (unsigned depth = 0; depth < MAX_DEPTH && copy_frame(next, &frame, &caller); depth++) {
        uint32_t code = identify(&frame, now_ns);
        if (code == HP_NONE)
            break;
        const struct spot *spot = spot_for(code, frame.position);
        if (seen.codes.at[code].role != HP_HIDDEN)
            stack = stack_for(stack, spot->frame);
        /* What it awaits is on top; from 3.11, beneath the slot of the value that it yielded. */
        int slot = spot->instruction.depth - hp_iterator_slots() - hp_has_light_frames();
        next = slot < 0 ? 0 : frame_of_coroutine(value_at(frame.values, slot));
    }
    return stack;
}

bool hp_stacks_are_full(void) {
    enum { CODE_WEIGHT = 10 };
    return seen.stack_index.len + seen.spots.len + seen.codes.len * CODE_WEIGHT > MAX_REMEMBERED;
}

void hp_stacks_forget(bool release) {
    if (release) {
        HP_EACH (known, seen.codes)
            hp_code_clear(&known->code);
        free(seen.codes.at);
        free(seen.spots.at);
        hp_map_free(&seen.code_index);
        hp_map_free(&seen.spot_index);
        hp_map_free(&seen.stack_index);
        hp_interner_free(&seen.frames);
        free(seen.record.at);
        free(seen.name.at);
        free(seen.path.at);
    }
    memset(&seen, 0, sizeof seen);
}
