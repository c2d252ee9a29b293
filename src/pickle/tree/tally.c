#include "pickle/tree/tally.h"

enum {
    MOST_KEYS = 200,
    MOST_ATTRIBUTES = 2000,
    DEEPEST = 80,
    /* Trees of objects have a path per node, so a step may recur only so often. */
    MOST_RECURRENCES = 4,
    MOST_NESTED_ITEMS = 8,
    /* Past the first number of spots only shallow ones are added; past the second, none. */
    MANY_SPOTS = 50000,
    MOST_SPOTS = 200000,
    SHALLOW = 6,
    /* 4 MB. A larger table finds more distant repeats, and misses the cache (make bench). */
    MOST_BUCKETS = HP_TALLIER_LARGEST_BYTES / 2,
    ROOMY_INDEX = 256, /* so that a record's spots seldom collide */
    USUAL_SPOTS = 32,
    WAYS = 4,
    HUGE_PAGE_BYTES = 2 << 20,
    LOOK_AHEAD = 32,
    NEAR_REFERENCE_BYTES = 2,
    FAR_REFERENCE_BYTES = 5,
};

/* A value whose children are being added. */
struct hp_tally_frame {
    uint32_t resume, parent;  /* its next sibling, and their parent's spot */
    uint32_t reference_bytes; /* not 0 when it is a repeat */
    uint64_t bytes_before;
};

struct hp_tally *hp_tally_new(void) {
    struct hp_tally *tally = HP_NEW(struct hp_tally, 1);
    HP_RESERVE(tally->spots, USUAL_SPOTS);
    HP_PUSH(tally->spots, {.parent = HP_NONE});
    tally->index = (struct hp_map){HP_NEW(struct hp_map_slot, ROOMY_INDEX), 0, ROOMY_INDEX};
    return tally;
}

void hp_tally_free(struct hp_tally *tally) {
    if (!tally)
        return;
    free(tally->spots.at);
    hp_map_free(&tally->index);
    free(tally);
}

/* Keys made to collide would share a spot, which misplaces their bytes but loses none. */
static inline uint64_t label(uint32_t parent, uint32_t type, unsigned role, uint64_t key_hash) {
    return hp_pair(parent, type << 8 | role) ^ key_hash;
}

static bool is_too_deep(const struct hp_tally *tally, uint32_t parent, const struct hp_spot *like) {
    const struct hp_spot *spots = tally->spots.at;
    if (!parent)
        return false;
    if (spots[parent].depth >= DEEPEST || tally->spots.len >= MOST_SPOTS ||
        (tally->spots.len >= MANY_SPOTS && spots[parent].depth >= SHALLOW))
        return true;
    if (like->role == HP_AS_STATE || like->role == HP_AS_ARGUMENTS)
        return false;
    unsigned same = 0;
    for (uint32_t above = parent; above; above = spots[above].parent)
        same += spots[above].type == like->type && spots[above].role == like->role &&
                spots[above].key_hash == like->key_hash;
    return same >= (like->role == HP_AS_ENTRY ? MOST_RECURRENCES : MOST_NESTED_ITEMS);
}

static uint32_t find(const struct hp_tally *tally, const struct hp_spot *spot) {
    return hp_map_get(&tally->index, label(spot->parent, spot->type, spot->role, spot->key_hash));
}

uint32_t hp_tally_spot(struct hp_tally *tally, uint32_t parent, const struct hp_spot *like) {
    struct hp_spot spot = {.parent = parent, .type = like->type, .role = like->role};
    struct hp_spot *above = &tally->spots.at[parent];
    if (above->role == HP_AS_DEEPER) {
        spot.parent = above->parent;
        spot.role = HP_AS_DEEPER;
    } else if (spot.role == HP_AS_ENTRY) {
        spot.key_hash = like->key_hash;
        spot.key_offset = like->key_offset;
    }
    uint32_t id = find(tally, &spot);
    if (id == HP_NONE && spot.role == HP_AS_ENTRY &&
        above->keys >= (hp_has_attributes(above) ? MOST_ATTRIBUTES : MOST_KEYS)) {
        above->wide = true;
        spot.role = HP_AS_ITEM;
        spot.key_hash = 0;
        id = find(tally, &spot);
    }
    if (id == HP_NONE && spot.role != HP_AS_DEEPER && is_too_deep(tally, parent, &spot)) {
        spot.role = HP_AS_DEEPER;
        spot.key_hash = 0;
        id = find(tally, &spot);
    }
    if (id != HP_NONE)
        return id;
    above->keys += spot.role == HP_AS_ENTRY;
    spot.depth = tally->spots.at[spot.parent].depth + 1;
    id = (uint32_t)tally->spots.len;
    *hp_map_at(&tally->index, label(spot.parent, spot.type, spot.role, spot.key_hash)) = id;
    HP_PUSH(tally->spots, spot);
    return id;
}

void hp_tally_merge(struct hp_tally *into, uint32_t parent, const struct hp_tally *from,
                    bool within_repeat) {
    uint32_t *ids = hp_new_ids(from->spots.len);
    ids[0] = parent;
    into->spots.at[parent].wide |= from->spots.at[0].wide;
    for (size_t i = 1; i < from->spots.len; i++) {
        const struct hp_spot *spot = &from->spots.at[i];
        ids[i] = hp_tally_spot(into, ids[spot->parent], spot);
        struct hp_spot *sum = &into->spots.at[ids[i]];
        struct hp_amounts own = spot->own;
        if (within_repeat)
            own.outer_repeat_bytes = 0;
        hp_amounts_add(&sum->own, &own);
        sum->wide |= spot->wide;
        sum->example_offset = sum->example_offset ? sum->example_offset : spot->example_offset;
    }
    free(ids);
}

void hp_tallier_init(struct hp_tallier *t, uint64_t input_bytes) {
    uint64_t buckets = 64;
    while (buckets < input_bytes / 2 && buckets < MOST_BUCKETS)
        buckets *= 2;
    size_t bytes = buckets * WAYS * sizeof *t->seen;
    /* Aligned, so that no bucket straddles two cache lines, and huge pages can cover it all. */
    size_t alignment = buckets == MOST_BUCKETS ? HUGE_PAGE_BYTES : WAYS * sizeof *t->seen;
    *t = (struct hp_tallier){.seen = aligned_alloc(alignment, bytes), .bucket_mask = buckets - 1};
    if (!t->seen)
        hp_out_of_memory();
    hp_prefer_huge_pages(t->seen, bytes);
    memset(t->seen, 0, bytes);
}

void hp_tallier_free(struct hp_tallier *t) {
    HP_EACH (tally, t->parked)
        hp_tally_free(*tally);
    free(t->parked.at);
    free(t->frames.at);
    free(t->seen);
}

HP_HOT uint64_t *bucket_of(const struct hp_tallier *t, uint64_t hash) {
    return t->seen + ((hash >> 32) & t->bucket_mask) * WAYS;
}

/* The size of a reference to an equal value seen before; 0 if there was none. The lowest two bits
 * of an entry say that it is in use, and whether one byte can index it in the memo. */
static inline uint32_t recall(struct hp_tallier *t, const struct hp_value *value) {
    uint64_t *bucket = bucket_of(t, value->hash), wanted = value->hash | 3;
    for (size_t way = 0; way < WAYS; way++) {
        uint64_t entry = bucket[way];
        if ((entry | 1) == wanted) {
            bucket[way] = bucket[0];
            bucket[0] = entry;
            return entry & 1 ? NEAR_REFERENCE_BYTES : FAR_REFERENCE_BYTES;
        }
    }
    t->forgot |= bucket[WAYS - 1] != 0;
    for (size_t way = WAYS - 1; way; way--)
        bucket[way] = bucket[way - 1];
    bucket[0] = wanted - (value->slot > UINT8_MAX);
    return 0;
}

static inline void note_repeat(struct hp_spot *spot, uint64_t bytes, uint32_t reference_bytes,
                               bool outermost) {
    if (bytes > reference_bytes) {
        spot->own.repeats++;
        spot->own.repeat_bytes += bytes - reference_bytes;
        spot->own.outer_repeat_bytes += outermost ? bytes - reference_bytes : 0;
    }
}

static inline uint32_t spot_of(struct hp_tally *tally, uint32_t parent,
                               const struct hp_value *value, const struct hp_value *key) {
    unsigned role = value->role;
    uint64_t key_hash = role == HP_AS_ENTRY ? key->hash : 0;
    const struct hp_map_slot *slot =
        hp_map_probe(&tally->index, label(parent, value->type, role, key_hash));
    if (__builtin_expect(slot->used != 0, 1))
        return slot->value;
    struct hp_spot like = {
        .type = value->type, .role = value->role, .key_hash = key_hash, .key_offset = key->detail};
    return hp_tally_spot(tally, parent, &like);
}

/* Returns its bytes. */
static uint64_t merge_parked(struct hp_tallier *t, struct hp_tally *tally, uint32_t parent,
                             uint64_t index, size_t depth, bool within_repeat) {
    struct hp_tally *parked = t->parked.at[index];
    uint64_t bytes = parked->bytes;
    hp_tally_merge(tally, parent, parked, within_repeat);
    if (depth + parked->depth > tally->depth)
        tally->depth = depth + parked->depth;
    hp_tally_free(parked);
    t->parked.at[index] = NULL;
    while (t->parked.len && !t->parked.at[t->parked.len - 1])
        t->parked.len--;
    return bytes;
}

static inline void count_value(struct hp_tallier *t, struct hp_spot *spot,
                               const struct hp_value *value) {
    spot->own.bytes += value->bytes;
    if (value->is_reference) {
        spot->own.references++;
        return;
    }
    spot->own.count++;
    spot->own.magnitude |= value->detail;
    uint32_t reference_bytes = value->kind == HP_V_STRING ? recall(t, value) : 0;
    if (reference_bytes) {
        note_repeat(spot, value->bytes, reference_bytes, true);
        spot->example_offset = value->detail;
    }
}

/* Arguments and state are judged with their object. */
static inline bool can_be_shared(const struct hp_value *value) {
    return !value->is_reference && value->role != HP_AS_ARGUMENTS && value->role != HP_AS_STATE &&
           value->role != HP_AS_ROOT && value->kind >= HP_V_TUPLE;
}

/* Values are visited in about the order they were made, so these buckets are wanted soon. */
HP_HOT size_t fetch_ahead(const struct hp_tallier *t, const hp_values *all, size_t from) {
    size_t end = from + LOOK_AHEAD < all->len ? from + LOOK_AHEAD : all->len;
    for (const struct hp_value *value = all->at + from; value < all->at + end; value++) {
        /* Without branches, which would often be mispredicted: the rest fetch bucket 0. */
        uint64_t wanted = (value->kind >= HP_V_STRING) & !value->is_reference &
                          (value->role != HP_AS_ARGUMENTS) & (value->role != HP_AS_STATE);
        __builtin_prefetch(bucket_of(t, value->hash & -wanted));
    }
    return end;
}

void hp_tally_values(struct hp_tallier *t, struct hp_tally *tally, const hp_values *all,
                     uint32_t first) {
    const struct hp_value *values = all->at, *previous = values;
    uint64_t bytes = tally->bytes;
    uint32_t parent = 0;
    size_t depth = 0, open_repeats = 0, fetched = first;
    for (uint32_t at = first; at || depth;) {
        if (!at) {
            const struct hp_tally_frame *frame = &t->frames.at[--depth];
            if (frame->reference_bytes)
                note_repeat(&tally->spots.at[parent], bytes - frame->bytes_before,
                            frame->reference_bytes, --open_repeats == 0);
            at = frame->resume;
            parent = frame->parent;
            continue;
        }
        if (at + LOOK_AHEAD > fetched && fetched < all->len)
            fetched = fetch_ahead(t, all, fetched);
        const struct hp_value *value = &values[at];
        if (value->is_known_key && tally->spots.at[parent].key_spot) { /* a third of all values */
            struct hp_amounts *keys = &tally->spots.at[tally->spots.at[parent].key_spot].own;
            keys->references++;
            keys->bytes += value->bytes;
            bytes += value->bytes;
            previous = value;
            at = value->next;
            value = &values[at];
        }

        at = value->next;
        if (value->kind == HP_V_TALLY) {
            bytes += merge_parked(t, tally, parent, value->detail, depth, open_repeats > 0);
            continue;
        }
        uint32_t spot = spot_of(tally, parent, value, previous);
        count_value(t, &tally->spots.at[spot], value);
        if (value->is_known_key)
            tally->spots.at[parent].key_spot = spot;
        if (value->first) {
            uint32_t repeat = can_be_shared(value) ? recall(t, value) : 0;
            HP_RESERVE(t->frames, depth + 1);
            if (depth >= tally->depth)
                tally->depth = depth + 1;
            t->frames.at[depth++] = (struct hp_tally_frame){at, parent, repeat, bytes};
            open_repeats += repeat != 0;
            parent = spot;
            at = value->first;
        }
        bytes += value->bytes;
        previous = value;
    }
    tally->bytes = bytes;
}
