#include "inside/sampler/bytecode.h"

#include "base/memory.h"
#include "inside/sampler/layout.h"

static unsigned take_byte(struct hp_str *rest) {
    unsigned byte = rest->len ? (uint8_t)rest->at[0] : 0;
    *rest = hp_str_from(*rest, 1);
    return byte;
}

static int take_signed_byte(struct hp_str *rest) {
    int byte = (int)take_byte(rest);
    return byte < 128 ? byte : byte - 256;
}

/* Both kinds of table write numbers six bits a byte, but from opposite ends. */
enum { DIGIT = 63, MORE = 64 };

static int64_t take_line_change(struct hp_str *rest) {
    uint64_t value = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE && shift < 36; shift += 6)
        value |= (uint64_t)((byte = take_byte(rest)) & DIGIT) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

static uint32_t take_handler_field(struct hp_str *rest) {
    uint32_t value = 0;
    for (unsigned byte = MORE; byte & MORE;)
        value = value << 6 | ((byte = take_byte(rest)) & DIGIT);
    return value;
}

/* From 3.11. An entry starts with the byte 1, form:4, units - 1:3. */
static int64_t line_in_locations(struct hp_str table, int64_t line, intptr_t position) {
    enum { SAME_LINE = 10, WRITTEN_OUT = 13, NO_LINE = 15, STARTS_ENTRY = 0x80 };
    while (table.len && position >= 0) {
        unsigned head = take_byte(&table), form = head >> 3 & 15;
        if (form >= SAME_LINE && form != NO_LINE)
            line += form < WRITTEN_OUT ? form - SAME_LINE : take_line_change(&table);
        position -= (head & 7) + 1;
        while (table.len && !(table.at[0] & STARTS_ENTRY))
            take_byte(&table);
    }
    return line;
}

/* Pairs of a length in bytes and a change of line, which 3.9 applies after those bytes. */
static int64_t line_in_pairs(struct hp_str table, int64_t line, intptr_t position) {
    enum { NO_LINE = -128 };
    bool applies_after = hp_layout.minor_version == 9;
    for (intptr_t left = position * 2; table.len && left >= 0;) {
        left -= take_byte(&table);
        int change = take_signed_byte(&table);
        if (applies_after ? left >= 0 : change != NO_LINE)
            line += change;
    }
    return line;
}

int64_t hp_line_at(struct hp_str table, int64_t first_line, intptr_t position) {
    return (hp_has_light_frames() ? line_in_locations : line_in_pairs)(table, first_line, position);
}

struct start {
    int64_t position;
    int depth;
};

typedef HP_VEC(struct start) starts;

/* A generator begins by dropping a value that was sent to it, which no instruction pushed. */
static int depth_after(int depth, int opcode, int argument, bool jumps) {
    int64_t after = (int64_t)depth + hp_layout.stack_effect(opcode, argument, jumps);
    return after < 0 ? 0 : after > INT16_MAX ? -1 : (int)after;
}

static int64_t jump_target(unsigned role, int64_t next, int argument) {
    int units = hp_layout.minor_version == 9 ? argument / 2 : argument;
    return role & HP_OP_JUMPS_TO ? units : role & HP_OP_JUMPS_BACK ? next - units : next + units;
}

/* A call leaves its result where its callee was. */
static struct hp_instruction describe(unsigned role, int before, int after) {
    int slot = role & HP_OP_CALLS      ? after - 1
               : role & HP_OP_PRECALLS ? after - 2
               : role & HP_OP_ITERATES ? before - hp_iterator_slots()
                                       : -1;
    return (struct hp_instruction){(int16_t)before, (int16_t)slot, role & HP_OP_ITERATES};
}

static void follow(const uint8_t *bytecode, int64_t count, struct start at, starts *pending,
                   struct hp_instruction *found) {
    unsigned extended = 0;
    while (at.position >= 0 && at.position < count && at.depth >= 0 &&
           found[at.position].depth < 0) {
        struct hp_opcode_facts op = hp_layout.opcodes[bytecode[2 * at.position]];
        int argument = (int)((extended << 8 | bytecode[2 * at.position + 1]) & 0xffffff);
        extended = op.role & HP_OP_EXTENDS ? (unsigned)argument : 0;
        int64_t next = at.position + 1 + op.cache_units;
        int after = depth_after(at.depth, op.plain, argument, false);
        if (op.role & (HP_OP_JUMPS_AHEAD | HP_OP_JUMPS_BACK | HP_OP_JUMPS_TO))
            HP_PUSH(*pending, {jump_target(op.role, next, argument),
                               depth_after(at.depth, op.plain, argument, true)});
        for (; at.position < next && at.position < count; at.position++)
            found[at.position] = describe(op.role, at.depth, after);
        at.depth = op.role & HP_OP_ENDS ? -1 : after;
    }
}

void hp_follow_bytecode(const uint8_t *bytecode, size_t unit_count, struct hp_str handlers,
                        struct hp_instruction *found) {
    starts pending = {0};
    while (handlers.len) {
        take_handler_field(&handlers); /* the start and the length of what it guards */
        take_handler_field(&handlers);
        uint32_t target = take_handler_field(&handlers);
        uint32_t kept = take_handler_field(&handlers) & INT16_MAX;
        /* On top come the exception and, if the low bit says so, where it was raised. */
        HP_PUSH(pending, {target, (int)((kept >> 1) + (kept & 1) + 1)});
    }
    HP_PUSH(pending, {0, 0});
    while (pending.len) {
        struct start next = pending.at[--pending.len];
        follow(bytecode, (int64_t)unit_count, next, &pending, found);
    }
    free(pending.at);
}
