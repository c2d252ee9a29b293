#include "base/map.h"

void hp_map_free(struct hp_map *map) {
    free(map->slots);
    *map = (struct hp_map){0};
}

void hp_map_grow(struct hp_map *map) {
    struct hp_map old = *map;
    size_t cap = old.cap ? old.cap * 2 : 64;
    map->slots = HP_NEW(struct hp_map_slot, cap);
    map->cap = cap;
    for (size_t i = 0; i < old.cap; i++)
        if (old.slots[i].used)
            *hp_map_probe(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

/* Later keys of the same run move up, so that no search ends at the gap. */
void hp_map_remove(struct hp_map *map, uint64_t key) {
    struct hp_map_slot *gap = map->cap ? hp_map_probe(map, key) : NULL;
    if (!gap || !gap->used)
        return;
    size_t mask = map->cap - 1, at = (size_t)(gap - map->slots);
    for (size_t i = (at + 1) & mask; map->slots[i].used; i = (i + 1) & mask) {
        if (((i - hp_map_home(map, map->slots[i].key)) & mask) >= ((i - at) & mask)) {
            map->slots[at] = map->slots[i];
            at = i;
        }
    }
    map->slots[at].used = 0;
    map->len--;
}
