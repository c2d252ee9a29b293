/* Sums values by where they stand, so that they need not be kept.
 *
 * A pickle is written inside out: a value's path is unknown until its outermost container is done.
 * A large container therefore gets a tally of its own, with paths relative to it, which is merged
 * into its parent's later. Memory then follows the shape of the data, not its size. */
#ifndef HP_PICKLE_TALLY_H
#define HP_PICKLE_TALLY_H

#include "pickle/anatomy.h"
#include "pickle/tree/value.h"

/* The values of one type and role under one parent. A parent has the smaller id. */
struct hp_spot {
    uint32_t parent, type;
    struct hp_amounts own;
    uint64_t key_hash, key_offset; /* HP_AS_ENTRY */
    uint64_t example_offset;       /* of a repeated string, or 0 */
    uint32_t keys;                 /* children that are entries */
    uint32_t key_spot;             /* its child for string keys, once known */
    uint8_t role, depth;
    bool wide; /* had too many keys, so further entries became items */
};

/* Its keys are names from the program, however many they are. */
static inline bool hp_has_attributes(const struct hp_spot *spot) {
    return spot->role == HP_AS_STATE || spot->role == HP_AS_ARGUMENTS || spot->type == HP_T_LIST;
}

/* Spot 0 is the container itself. */
struct hp_tally {
    HP_VEC(struct hp_spot) spots;
    struct hp_map index;
    uint64_t bytes, depth;
};

struct hp_tally *hp_tally_new(void);
void hp_tally_free(struct hp_tally *tally);

/* Finds or adds the child of `parent` with the type, role and key of `like`. Where the tree would
 * grow too wide or deep, it gives a spot that stands for several. */
uint32_t hp_tally_spot(struct hp_tally *tally, uint32_t parent, const struct hp_spot *like);

/* Adds the spots of `from` beneath `parent`. */
void hp_tally_merge(struct hp_tally *into, uint32_t parent, const struct hp_tally *from,
                    bool within_repeat);

struct hp_tally_frame;

/* What all tallies of one file share. It has cache lines of its own, for the relay's sake. */
struct __attribute__((aligned(64))) hp_tallier {
    HP_VEC(struct hp_tally *) parked; /* by the detail of an HP_V_TALLY; NULL once merged */
    HP_VEC(struct hp_tally_frame) frames;
    uint64_t *seen; /* hashes, in buckets that forget their oldest */
    uint64_t bucket_mask;
    bool forgot;
};

/* From this size on, an input's size makes no difference to the tallier. */
enum { HP_TALLIER_LARGEST_BYTES = 256 * 1024 };

void hp_tallier_init(struct hp_tallier *t, uint64_t input_bytes);
void hp_tallier_free(struct hp_tallier *t);

/* Adds `first`, the values that follow it and all that they hold, beneath spot 0. */
void hp_tally_values(struct hp_tallier *t, struct hp_tally *tally, const hp_values *all,
                     uint32_t first);

#endif
