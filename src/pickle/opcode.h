/* The opcodes of pickle protocols 0 to 5, and how each one's argument is laid out.
 *
 *   80 04  95 0d 00 00 00 00 00 00 00  5d  94  28  4b 01  8c 02 68 69  94  65  2e
 *   PROTO  FRAME                       []  put (   1      'hi'         put ext STOP
 */
#ifndef HP_PICKLE_OPCODE_H
#define HP_PICKLE_OPCODE_H

#include "base/buffer.h"
#include "base/cursor.h"

/* NUMBER: an unsigned integer of `width` bytes. COUNTED: such a length, then that many bytes.
 * LINES: `width` lines of text. */
enum hp_layout { HP_BARE, HP_NUMBER, HP_COUNTED, HP_LINES_OF_TEXT };

/* Name, code, first protocol, layout, width, and the walker's action. */
#define HP_OPCODES(ROW)                                                                            \
    ROW(MARK, '(', 0, HP_BARE, 0, mark)                                                            \
    ROW(STOP, '.', 0, HP_BARE, 0, stop)                                                            \
    ROW(POP, '0', 0, HP_BARE, 0, pop)                                                              \
    ROW(POP_MARK, '1', 1, HP_BARE, 0, pop)                                                         \
    ROW(DUP, '2', 0, HP_BARE, 0, dup)                                                              \
    ROW(PROTO, 0x80, 2, HP_NUMBER, 1, proto)                                                       \
    ROW(FRAME, 0x95, 4, HP_NUMBER, 8, frame)                                                       \
    ROW(NONE, 'N', 0, HP_BARE, 0, constant)                                                        \
    ROW(NEWTRUE, 0x88, 2, HP_BARE, 0, constant)                                                    \
    ROW(NEWFALSE, 0x89, 2, HP_BARE, 0, constant)                                                   \
    ROW(INT, 'I', 0, HP_LINES_OF_TEXT, 1, decimal)                                                 \
    ROW(LONG, 'L', 0, HP_LINES_OF_TEXT, 1, decimal)                                                \
    ROW(BININT1, 'K', 1, HP_NUMBER, 1, integer)                                                    \
    ROW(BININT2, 'M', 1, HP_NUMBER, 2, integer)                                                    \
    ROW(BININT, 'J', 1, HP_NUMBER, 4, integer)                                                     \
    ROW(LONG1, 0x8a, 2, HP_COUNTED, 1, long)                                                       \
    ROW(LONG4, 0x8b, 2, HP_COUNTED, 4, long)                                                       \
    ROW(FLOAT, 'F', 0, HP_LINES_OF_TEXT, 1, float)                                                 \
    ROW(BINFLOAT, 'G', 1, HP_NUMBER, 8, float)                                                     \
    ROW(STRING, 'S', 0, HP_LINES_OF_TEXT, 1, old_string)                                           \
    ROW(SHORT_BINSTRING, 'U', 1, HP_COUNTED, 1, old_string)                                        \
    ROW(BINSTRING, 'T', 1, HP_COUNTED, 4, old_string)                                              \
    ROW(UNICODE, 'V', 0, HP_LINES_OF_TEXT, 1, string)                                              \
    ROW(SHORT_BINUNICODE, 0x8c, 4, HP_COUNTED, 1, string)                                          \
    ROW(BINUNICODE, 'X', 1, HP_COUNTED, 4, string)                                                 \
    ROW(BINUNICODE8, 0x8d, 4, HP_COUNTED, 8, string)                                               \
    ROW(SHORT_BINBYTES, 'C', 3, HP_COUNTED, 1, bytes)                                              \
    ROW(BINBYTES, 'B', 3, HP_COUNTED, 4, bytes)                                                    \
    ROW(BINBYTES8, 0x8e, 4, HP_COUNTED, 8, bytes)                                                  \
    ROW(BYTEARRAY8, 0x96, 5, HP_COUNTED, 8, bytes)                                                 \
    ROW(NEXT_BUFFER, 0x97, 5, HP_BARE, 0, buffer)                                                  \
    ROW(READONLY_BUFFER, 0x98, 5, HP_BARE, 0, read_only)                                           \
    ROW(EMPTY_LIST, ']', 1, HP_BARE, 0, empty)                                                     \
    ROW(EMPTY_DICT, '}', 1, HP_BARE, 0, empty)                                                     \
    ROW(EMPTY_SET, 0x8f, 4, HP_BARE, 0, empty)                                                     \
    ROW(EMPTY_TUPLE, ')', 1, HP_BARE, 0, tuple)                                                    \
    ROW(TUPLE1, 0x85, 2, HP_BARE, 0, tuple)                                                        \
    ROW(TUPLE2, 0x86, 2, HP_BARE, 0, tuple)                                                        \
    ROW(TUPLE3, 0x87, 2, HP_BARE, 0, tuple)                                                        \
    ROW(TUPLE, 't', 0, HP_BARE, 0, tuple)                                                          \
    ROW(FROZENSET, 0x91, 4, HP_BARE, 0, tuple)                                                     \
    ROW(LIST, 'l', 0, HP_BARE, 0, filled)                                                          \
    ROW(DICT, 'd', 0, HP_BARE, 0, filled)                                                          \
    ROW(APPEND, 'a', 0, HP_BARE, 0, add)                                                           \
    ROW(APPENDS, 'e', 1, HP_BARE, 0, add)                                                          \
    ROW(SETITEM, 's', 0, HP_BARE, 0, add)                                                          \
    ROW(SETITEMS, 'u', 1, HP_BARE, 0, add)                                                         \
    ROW(ADDITEMS, 0x90, 4, HP_BARE, 0, add)                                                        \
    ROW(GET, 'g', 0, HP_LINES_OF_TEXT, 1, get)                                                     \
    ROW(BINGET, 'h', 1, HP_NUMBER, 1, get)                                                         \
    ROW(LONG_BINGET, 'j', 1, HP_NUMBER, 4, get)                                                    \
    ROW(PUT, 'p', 0, HP_LINES_OF_TEXT, 1, put)                                                     \
    ROW(BINPUT, 'q', 1, HP_NUMBER, 1, put)                                                         \
    ROW(LONG_BINPUT, 'r', 1, HP_NUMBER, 4, put)                                                    \
    ROW(MEMOIZE, 0x94, 4, HP_BARE, 0, put)                                                         \
    ROW(GLOBAL, 'c', 0, HP_LINES_OF_TEXT, 2, global)                                               \
    ROW(STACK_GLOBAL, 0x93, 4, HP_BARE, 0, stack_global)                                           \
    ROW(EXT1, 0x82, 2, HP_NUMBER, 1, extension)                                                    \
    ROW(EXT2, 0x83, 2, HP_NUMBER, 2, extension)                                                    \
    ROW(EXT4, 0x84, 2, HP_NUMBER, 4, extension)                                                    \
    ROW(REDUCE, 'R', 0, HP_BARE, 0, call)                                                          \
    ROW(NEWOBJ, 0x81, 2, HP_BARE, 0, call)                                                         \
    ROW(NEWOBJ_EX, 0x92, 4, HP_BARE, 0, call)                                                      \
    ROW(INST, 'i', 0, HP_LINES_OF_TEXT, 2, instance)                                               \
    ROW(OBJ, 'o', 1, HP_BARE, 0, instance)                                                         \
    ROW(BUILD, 'b', 0, HP_BARE, 0, build)                                                          \
    ROW(PERSID, 'P', 0, HP_LINES_OF_TEXT, 1, persistent)                                           \
    ROW(BINPERSID, 'Q', 1, HP_BARE, 0, persistent)

#define HP_OPCODE_ENUM(name, code, ...) HP_OP_##name = (code),
enum hp_opcode { HP_OPCODES(HP_OPCODE_ENUM) };

enum { HP_HIGHEST_PROTOCOL = 5 };

struct hp_op {
    enum hp_opcode code;
    uint64_t offset, bytes; /* of the whole opcode */
    uint64_t number;        /* the number, or the declared length */
    struct hp_str text;     /* the counted bytes, or the lines without the last one's end */
};

/* Just past the end of `count` lines, or NULL. */
const char *hp_after_lines(const char *at, const char *end, size_t count);

/* Reads the argument that follows an opcode; false when the data ends first. */
static inline __attribute__((always_inline)) bool
hp_take_argument(struct hp_cursor *c, enum hp_layout layout, size_t width, struct hp_op *op) {
    if (layout == HP_LINES_OF_TEXT) {
        const char *next = hp_after_lines(c->at, c->end, width);
        if (!next)
            return false;
        op->text = (struct hp_str){c->at, (size_t)(next - 1 - c->at)};
        c->at = next;
        return true;
    }
    if (width > hp_cursor_left(c))
        return false;
    /* Not hp_cursor_uint: it goes through memory, which stalled the walker for half its time. */
    const unsigned char *at = (const unsigned char *)c->at;
    uint64_t number = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        number |= (uint64_t)at[i] << 8 * i;
    op->number = number;
    c->at += width;
    return layout != HP_COUNTED || hp_cursor_take(c, number, &op->text);
}

/* Reads the next opcode. The error says what is wrong with it, without the position. */
bool hp_next_op(struct hp_cursor *c, struct hp_op *op, struct hp_error *err);

/* NULL for a byte that is no opcode. */
const char *hp_opcode_name(unsigned char code);

enum hp_layout hp_opcode_layout(unsigned char code, size_t *width);

/* Says that the data ends within an opcode. Always false. */
bool hp_cut_short(struct hp_error *err, enum hp_opcode code, uint64_t needed, uint64_t left);

/* True for what could name a module or a class. */
bool hp_is_dotted_name(struct hp_str lines);

/* True for what Python writes as UTF-8, which may hold lone surrogates. */
bool hp_is_pickled_utf8(struct hp_str text);

enum hp_likeness { HP_UNLIKE_PICKLE, HP_LIKE_PICKLE, HP_SURELY_PICKLE };

/* Judges by the first opcodes, since protocols 0 and 1 have no signature. */
enum hp_likeness hp_opcodes_likeness(struct hp_str head);

/* A stricter test, for a search: what passes is hardly ever random bytes or prose. */
bool hp_starts_firmly(struct hp_str head);

#endif
