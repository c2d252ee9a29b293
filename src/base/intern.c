#include "base/intern.h"

/* A store makes several tables for each of its values, so the first blocks are small. */
enum { FIRST_BLOCK_BYTES = 512, DOUBLINGS = 6 };

static uint64_t load(const char *at, size_t bytes) {
    uint64_t word = 0;
    memcpy(&word, at, bytes);
    return word;
}

uint64_t hp_hash(struct hp_str s) {
    const uint64_t odd = 0x9e3779b97f4a7c15U, other = 0xd6e8feb86659fd93U;
    uint64_t state = other + s.len, a = 0, b = 0;
    if (s.len >= 16) {
        for (size_t i = 0; i + 16 < s.len; i += 16)
            state = hp_mix(load(s.at + i, 8) ^ odd, load(s.at + i + 8, 8) ^ state);
        a = load(s.at + s.len - 16, 8);
        b = load(s.at + s.len - 8, 8);
    } else if (s.len >= 8) {
        a = load(s.at, 8);
        b = load(s.at + s.len - 8, 8);
    } else if (s.len >= 4) {
        a = load(s.at, 4);
        b = load(s.at + s.len - 4, 4);
    } else if (s.len) {
        a = load(s.at, 1) | load(s.at + s.len / 2, 1) << 8 | load(s.at + s.len - 1, 1) << 16;
    }
    return hp_mix(hp_mix(a ^ odd, b ^ state), other);
}

void hp_interner_free(struct hp_interner *table) {
    HP_EACH (block, table->blocks)
        free(*block);
    free(table->blocks.at);
    free(table->strings.at);
    free(table->slots);
    *table = (struct hp_interner){0};
}

static uint64_t *probe(const struct hp_interner *table, struct hp_str s, uint32_t tag) {
    for (size_t i = tag & (table->cap - 1);; i = (i + 1) & (table->cap - 1)) {
        uint64_t slot = table->slots[i];
        if (!slot || (slot >> 32 == tag && hp_str_same(table->strings.at[(uint32_t)slot - 1], s)))
            return &table->slots[i];
    }
}

static void grow(struct hp_interner *table) {
    size_t cap = table->cap ? table->cap * 2 : 64;
    uint64_t *slots = HP_NEW(uint64_t, cap);
    for (size_t old = 0; old < table->cap; old++) {
        if (!table->slots[old])
            continue;
        size_t i = (table->slots[old] >> 32) & (cap - 1);
        while (slots[i])
            i = (i + 1) & (cap - 1);
        slots[i] = table->slots[old];
    }
    free(table->slots);
    table->slots = slots;
    table->cap = cap;
}

static struct hp_str keep(struct hp_interner *table, struct hp_str s) {
    if (s.len >= table->room_bytes) {
        size_t bytes = s.len + (FIRST_BLOCK_BYTES
                                << (table->blocks.len < DOUBLINGS ? table->blocks.len : DOUBLINGS));
        table->room = hp_resize(NULL, bytes, 1);
        table->room_bytes = bytes;
        HP_PUSH(table->blocks, table->room);
    }
    char *copy = table->room;
    if (s.len)
        memcpy(copy, s.at, s.len);
    copy[s.len] = '\0';
    table->room += s.len + 1;
    table->room_bytes -= s.len + 1;
    return (struct hp_str){copy, s.len};
}

uint32_t hp_intern(struct hp_interner *table, struct hp_str s) {
    if (table->strings.len * 2 >= table->cap)
        grow(table);
    uint32_t tag = (uint32_t)(hp_hash(s) >> 32);
    uint64_t *slot = probe(table, s, tag);
    if (!*slot) {
        HP_PUSH(table->strings, keep(table, s));
        *slot = hp_pair(tag, (uint32_t)table->strings.len);
    }
    return (uint32_t)*slot - 1;
}

uint32_t hp_interned(const struct hp_interner *table, struct hp_str s) {
    return table->cap ? (uint32_t)*probe(table, s, (uint32_t)(hp_hash(s) >> 32)) - 1 : HP_NONE;
}
