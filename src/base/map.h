/* A hash table from 64-bit keys to ids. Zeroed is empty. */
#ifndef HP_BASE_MAP_H
#define HP_BASE_MAP_H

#include "base/memory.h"

struct hp_map_slot {
    uint64_t key;
    uint32_t value;
    uint32_t used;
};

struct hp_map {
    struct hp_map_slot *slots;
    size_t len, cap;
};

void hp_map_free(struct hp_map *map);
void hp_map_grow(struct hp_map *map);
void hp_map_remove(struct hp_map *map, uint64_t key);

static inline uint64_t hp_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

/* Folds the 128-bit product, so that every input bit reaches every output bit. */
static inline uint64_t hp_mix(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* 2^64 divided by the golden ratio: a multiplier with no pattern in its bits. */
#define HP_ODD_BITS UINT64_C(0x9e3779b97f4a7c15)

static inline size_t hp_map_home(const struct hp_map *map, uint64_t key) {
    return hp_mix(key, HP_ODD_BITS) & (map->cap - 1);
}

/* Announces a lookup that is coming soon. */
static inline void hp_map_prefetch(const struct hp_map *map, uint64_t key) {
    if (map->cap)
        __builtin_prefetch(&map->slots[hp_map_home(map, key)]);
}

static inline struct hp_map_slot *hp_map_probe(const struct hp_map *map, uint64_t key) {
    size_t i = hp_map_home(map, key);
    while (map->slots[i].used && map->slots[i].key != key)
        i = (i + 1) & (map->cap - 1);
    return &map->slots[i];
}

/* The key's value, or HP_NONE. */
static inline uint32_t hp_map_get(const struct hp_map *map, uint64_t key) {
    const struct hp_map_slot *slot = map->cap ? hp_map_probe(map, key) : NULL;
    return slot && slot->used ? slot->value : HP_NONE;
}

/* Where the key's value is kept; HP_NONE there for a new key. Valid until the next call. */
static inline uint32_t *hp_map_at(struct hp_map *map, uint64_t key) {
    if (map->len * 2 >= map->cap)
        hp_map_grow(map);
    struct hp_map_slot *slot = hp_map_probe(map, key);
    if (!slot->used) {
        *slot = (struct hp_map_slot){key, HP_NONE, 1};
        map->len++;
    }
    return &slot->value;
}

#endif
