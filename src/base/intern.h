/* Gives each distinct byte string a dense id, in order of first sight. Zeroed is empty. */
#ifndef HP_BASE_INTERN_H
#define HP_BASE_INTERN_H

#include "base/map.h"
#include "base/str.h"

struct hp_interner {
    HP_VEC(struct hp_str) strings; /* by id; NUL-terminated copies that never move */
    uint64_t *slots;               /* the hash's upper half, then id + 1 */
    size_t cap;
    HP_VEC(char *) blocks;
    char *room;
    size_t room_bytes;
};

void hp_interner_free(struct hp_interner *table);

/* A new string gets the id `strings.len` had before the call. */
uint32_t hp_intern(struct hp_interner *table, struct hp_str s);

/* The table's copy of the string. */
static inline struct hp_str hp_keep(struct hp_interner *table, struct hp_str s) {
    uint32_t id = hp_intern(table, s);
    return table->strings.at[id];
}

/* The string's id, or HP_NONE. */
uint32_t hp_interned(const struct hp_interner *table, struct hp_str s);

uint64_t hp_hash(struct hp_str s);

#endif
