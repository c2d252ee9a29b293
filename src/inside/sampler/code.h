/* A copy of what matters in a code object. Positions count two-byte units of bytecode. */
#ifndef HP_INSIDE_SAMPLER_CODE_H
#define HP_INSIDE_SAMPLER_CODE_H

#include "inside/sampler/bytecode.h"
#include "inside/sampler/peek.h"

/* The file name that scripts/shim.py compiles the recorder's scripts under. */
#define HP_OWN_FILE "<hotpickle>"

enum { HP_CODE_FUNCTION = 0x1, HP_CODE_GENERATOR = 0x220, HP_CODE_COROUTINE = 0x180 };

/* Enough to tell a code object from a later one at the same address. */
struct hp_code_head {
    hp_address name, file, lines, handlers, bytecode;
    int32_t first_line, flags, local_count, unit_count;
};

struct hp_code {
    struct hp_code_head head;
    hp_buffer name, file, lines;
    struct hp_instruction *instructions; /* by position; NULL until asked for */
};

enum hp_code_role {
    HP_SHOWN,
    HP_HIDDEN,          /* the recorder's own, or a frame that the interpreter puts in for itself */
    HP_STARTS_RECORDER, /* the program has not begun */
    HP_STARTS_WORKER,   /* in a forked one, the frames above are left over from its parent */
};

enum hp_code_role hp_code_role(const struct hp_code *code);

/* Both fail if there is no code object at that address. */
bool hp_code_head_read(hp_address address, struct hp_code_head *head);
bool hp_code_read(hp_address address, struct hp_code *code);
void hp_code_clear(struct hp_code *code);

/* The position of a frame that runs this code, from a copy of the frame's first fields. It is -1
 * before the first instruction. Check it against the code's length. */
intptr_t hp_code_position(hp_address code, const void *frame);

/* 0 for an instruction that belongs to no line. */
uint32_t hp_code_line(const struct hp_code *code, intptr_t position);

struct hp_instruction hp_code_instruction(struct hp_code *code, intptr_t position);

#endif
