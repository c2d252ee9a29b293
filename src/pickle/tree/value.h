/* The walker's stand-in for an object: its type, size and hash, and links to what it holds. */
#ifndef HP_PICKLE_VALUE_H
#define HP_PICKLE_VALUE_H

#include "pickle/names.h"

#define HP_HOT static inline __attribute__((always_inline))

/* Says what a value's `detail` is. The kinds from HP_V_CONTAINER on can change once made. */
enum hp_value_kind {
    HP_V_MISSING, /* an empty slot of the memo */
    HP_V_ATOM,
    HP_V_INTEGER, /* twice the magnitude, plus 1 if negative; HP_HUGE_INTEGER beyond 64 bits */
    HP_V_STRING,  /* a str: its place in the texts; bytes: 0, or as frames.h says */
    HP_V_TUPLE,   /* how many values hashing it would visit */
    HP_V_GLOBAL,  /* the global's id */
    HP_V_CONTAINER,
    HP_V_OBJECT,       /* an array: its dtype and shape, as hp_pack_words gives them */
    HP_V_CALLABLE,     /* a class or function that a call gives: the id of a global like it */
    HP_V_DTYPE,        /* the item size, then a byte for numpy's kind letter */
    HP_V_INLINE_ARRAY, /* joblib's wrapper, until its data has been read */
    HP_V_TALLY,        /* stands for children that are already summed: an index in `parked` */
};

#define HP_HUGE_INTEGER UINT64_MAX

/* What a value is to its parent. */
enum hp_role {
    HP_AS_ROOT,
    HP_AS_ITEM,
    HP_AS_KEY,
    HP_AS_ENTRY, /* of the string key before it */
    HP_AS_ARGUMENTS,
    HP_AS_STATE,
    HP_AS_CLASS,
    HP_AS_DISCARDED,
    HP_AS_DEEPER, /* in a tally: anywhere beneath the parent */
    HP_AS_INDEX,  /* plus the position, in a short tuple */
};

enum { HP_SHORT_TUPLE = 16 };

/* An item of a DataFrame's block of objects has this role, plus its column in the block. */
enum { HP_AS_COLUMN = HP_AS_INDEX + HP_SHORT_TUPLE, HP_MOST_BLOCK_COLUMNS = 200 };

/* Two ids in the anatomy's steps, each beside its complement. A tally ORs details together, and
 * the ids survive that only if they are all the same. */
enum { HP_MOST_WORDS = UINT16_MAX };

static inline uint64_t hp_pack_words(uint32_t high, uint32_t low) {
    return hp_pair(high < HP_MOST_WORDS ? high | ~high << 16 : HP_NONE,
                   low < HP_MOST_WORDS ? low | ~low << 16 : HP_NONE);
}

/* The lower id: 0 if there is none, HP_NONE if there were several. */
static inline uint32_t hp_unpack_word(uint64_t words) {
    return words & words >> 16 & UINT16_MAX ? HP_NONE : words & UINT16_MAX;
}

/* Values live in one array and link by index; index 0 is none. */
struct hp_value {
    uint64_t hash; /* equal for equal contents */
    uint64_t detail;
    uint64_t bytes; /* its own opcodes */
    uint32_t first, last, next;
    uint32_t slot; /* in the memo, or HP_NONE */
    uint32_t type;
    uint8_t kind, role;
    bool is_reference;
    bool is_known_key; /* a reference to a string, as the key of the next value */
};

typedef HP_VEC(struct hp_value) hp_values;

HP_HOT bool hp_is_text(const struct hp_value *value) {
    return value->kind == HP_V_STRING && value->type == HP_T_STR;
}

HP_HOT uint64_t hp_combine(uint64_t hash, uint64_t more) {
    return hp_mix(hash ^ 0x9e3779b97f4a7c15U, more ^ 0xd6e8feb86659fd93U);
}

#endif
