/* What has been seen and counted, and is not in the file yet. Zeroed is empty. */
#ifndef HP_INSIDE_LEDGER_SUMS_H
#define HP_INSIDE_LEDGER_SUMS_H

#include "base/map.h"

#include <stdatomic.h>

/* Each has a kind of record in model/samples_file.h. */
enum hp_topic { HP_SAMPLES, HP_REQUESTS, HP_STRETCHES, HP_CALLS, HP_STRAY_CALLS };

struct hp_sum {
    uint32_t label;
    enum hp_topic topic;
    uint32_t subject; /* a stack, a frame or a place */
    uint32_t operation;
    uint64_t count, amount, unsized;
};

/* These need hp_lock. */
struct hp_sums {
    HP_VEC(struct hp_sum) list;
    struct hp_map index;
};

void hp_sums_add(struct hp_sums *sums, struct hp_sum more);
void hp_sums_clear(struct hp_sums *sums);

/* Outputs them, and releases them. */
void hp_sums_write(struct hp_sums *sums);

/* Calls are counted without the lock, which would cost as much as a tiny call. Only the holder of
 * the GIL adds to a tally or changes the list, the latter with the lock. The totals only grow, and
 * whoever takes from them notes how much. */
struct hp_tally {
    uint32_t operation, place;
    _Atomic uint64_t totals[3]; /* calls, bytes, and calls of unknown size */
    uint64_t taken[3];
};

struct hp_tallies {
    HP_VEC(struct hp_tally) list;
    struct hp_map index;
};

/* NULL if there is none yet. */
static inline struct hp_tally *hp_tally_in(const struct hp_tallies *tallies, uint32_t operation,
                                           uint32_t place) {
    uint32_t id = hp_map_get(&tallies->index, hp_pair(operation, place));
    return id == HP_NONE ? NULL : &tallies->list.at[id];
}

static inline void hp_tally_add(struct hp_tally *tally, int which, uint64_t more) {
    _Atomic uint64_t *total = &tally->totals[which];
    atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + more,
                          memory_order_relaxed);
}

void hp_tallies_extend(struct hp_tallies *tallies, uint32_t operation, uint32_t place);
void hp_tallies_clear(struct hp_tallies *tallies);

/* Adds what is new in them to the sums, and as stray calls to the second, unless that is NULL. */
void hp_tallies_take(struct hp_tallies *tallies, uint32_t label, struct hp_sums *sums,
                     struct hp_sums *strays);

#endif
