/* Where this interpreter keeps what the sampler reads.
 *
 * The sampler is built once for every Python, so it has no compiled-in view of their structures.
 * scripts/layout.py finds each offset when the process starts, by searching for values it knows. */
#ifndef HP_INSIDE_SAMPLER_LAYOUT_H
#define HP_INSIDE_SAMPLER_LAYOUT_H

#include <stdint.h>

typedef uintptr_t hp_address;

/* Offsets are in bytes, and -1 for what this version lacks. A `*_type` is that type's address. */
// clang-format off
#define HP_LAYOUT_FIELDS(FIELD)                                                                    \
    FIELD(minor_version) FIELD(none) FIELD(request_variable)                                       \
    FIELD(thread_next) FIELD(thread_ident) FIELD(thread_context) FIELD(thread_frame)               \
    FIELD(cframe_frame) FIELD(pthread_tid)                                                         \
    FIELD(frame_code) FIELD(frame_back) FIELD(frame_position) FIELD(frame_locals)                  \
    FIELD(frame_values)                                                                            \
    FIELD(code_type) FIELD(code_name) FIELD(code_file) FIELD(code_first_line) FIELD(code_flags)    \
    FIELD(code_lines) FIELD(code_handlers) FIELD(code_bytecode) FIELD(code_local_count)            \
    FIELD(coroutine_type) FIELD(generator_type) FIELD(coroutine_frame)                             \
    FIELD(str_type) FIELD(ascii_text) FIELD(wide_text) FIELD(bytes_data)                           \
    FIELD(builtin_type) FIELD(descriptor_type) FIELD(function_type) FIELD(cell_type)               \
    FIELD(module_type) FIELD(type_type) FIELD(type_base) FIELD(array_node_type)
// clang-format on

/* These are the same in every version. scripts/layout.py checks the outcome. */
enum {
    HP_WORD = sizeof(void *),
    HP_OBJECT_TYPE = HP_WORD,
    HP_OBJECT_BODY = 2 * HP_WORD, /* the first field, which is the length where there is one */
    HP_TYPE_NAME = 3 * HP_WORD,
    HP_TYPE_VECTORCALL_OFFSET = 7 * HP_WORD,
    HP_FRAME_OF_OBJECT = 3 * HP_WORD, /* from 3.11 */
    HP_BUILTIN_DEFINITION = HP_OBJECT_BODY,
    HP_DESCRIPTOR_DEFINITION = 5 * HP_WORD,
};

/* What an instruction does, as bits. scripts/layout.py has the same list. */
enum hp_opcode_role {
    HP_OP_CALLS = 1,
    HP_OP_PRECALLS = 2, /* 3.11 makes some calls one instruction early */
    HP_OP_ITERATES = 4,
    HP_OP_JUMPS_AHEAD = 8,
    HP_OP_JUMPS_BACK = 16,
    HP_OP_JUMPS_TO = 32,
    HP_OP_ENDS = 64, /* the next instruction does not follow it */
    HP_OP_EXTENDS = 128,
};

struct hp_opcode_facts {
    uint8_t plain; /* the opcode that this one is a specialised form of */
    uint8_t cache_units, role;
};

struct hp_layout {
#define HP_DECLARE_FIELD(name) intptr_t name;
    HP_LAYOUT_FIELDS(HP_DECLARE_FIELD)
    intptr_t greenlet_state, greenlet_frame; /* found later, if the program uses greenlets */
    struct hp_opcode_facts opcodes[256];
    int (*stack_effect)(int opcode, int argument, int jumps);
};

extern struct hp_layout hp_layout;

/* From 3.11, frames are no objects, and bytecode lies inside its code object. */
static inline int hp_has_light_frames(void) {
    return hp_layout.minor_version >= 11;
}

/* From 3.15, an iterator on the value stack has an index above it, and so has what is awaited. */
static inline int hp_iterator_slots(void) {
    return hp_layout.minor_version >= 15 ? 2 : 1;
}

#endif
