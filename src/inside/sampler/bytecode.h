/* Decodes the tables of a code object. They were copied from a running program, so they may be
 * nonsense. Positions count two-byte units of bytecode. */
#ifndef HP_INSIDE_SAMPLER_BYTECODE_H
#define HP_INSIDE_SAMPLER_BYTECODE_H

#include "base/str.h"

/* Slots count from the bottom of the frame's value stack; -1 is none. */
struct hp_instruction {
    int16_t depth;       /* of the value stack before it runs */
    int16_t callee_slot; /* where a call has what it calls, or a loop its iterator */
    bool iterates;
};

/* The line of an instruction, by the line table of this version of Python. */
int64_t hp_line_at(struct hp_str table, int64_t first_line, intptr_t position);

/* The depth of the value stack at an instruction is the same however it is reached. That tells
 * where a running frame has the very object that it is calling, whatever expression gave it.
 * `found` has an entry for each unit, with a depth of -1; those that cannot be reached stay so. */
void hp_follow_bytecode(const uint8_t *bytecode, size_t unit_count, struct hp_str handlers,
                        struct hp_instruction *found);

#endif
