/* Turns the tally, which follows the opcodes, into the tree that a programmer has in mind:
 * attributes hang from their object, and a dict keyed by data has one child. */
#include "pickle/tree/tree.h"

#include "base/utf8.h"

enum {
    FEW_KEYS = 32,
    MOST_FOLDING_ROUNDS = 8,
    LONGEST_KEY = 60,
    LONGEST_EXAMPLE = 40,
    ARRAY_DATA = 4,       /* its place in the state of an array */
    OUTSTANDING_PART = 4, /* an entry with a quarter of its dict's bytes keeps its name */
};

/* What a spot's children add up to. */
struct summary {
    uint64_t total_bytes, entries;
    bool unlike_slots; /* has children that (dict or None, dict) would not */
};

static struct summary *summarize(const struct hp_tally *tally) {
    struct summary *sums = HP_NEW(struct summary, tally->spots.len);
    for (size_t i = tally->spots.len - 1; i; i--) {
        const struct hp_spot *spot = &tally->spots.at[i];
        struct summary *above = &sums[spot->parent];
        sums[i].total_bytes += spot->own.bytes;
        above->total_bytes += sums[i].total_bytes;
        above->entries += spot->role == HP_AS_ENTRY ? spot->own.count + spot->own.references : 0;
        above->unlike_slots |= !(spot->role == HP_AS_INDEX && spot->type == HP_T_NONE) &&
                               !(spot->type == HP_T_DICT &&
                                 (spot->role == HP_AS_INDEX || spot->role == HP_AS_INDEX + 1));
    }
    return sums;
}

/* Keys that are many and seldom recur are data, not the names of fields. */
static bool is_keyed_by_data(const struct hp_spot *dict, const struct summary *sum) {
    return dict->wide || (!hp_has_attributes(dict) && dict->keys > FEW_KEYS &&
                          sum->entries < 2 * (uint64_t)dict->keys);
}

/* Folding one dict brings its values together, which may show them to be wide in turn. */
static void fold_wide_dicts(struct hp_tally **tally) {
    bool changed = true;
    for (int round = 0; changed && round < MOST_FOLDING_ROUNDS; round++) {
        struct hp_tally *old = *tally;
        struct summary *sums = summarize(old);
        changed = false;
        for (size_t i = old->spots.len - 1; i; i--) {
            struct hp_spot *spot = &old->spots.at[i];
            const struct summary *above = &sums[spot->parent];
            if (spot->role == HP_AS_ENTRY &&
                is_keyed_by_data(&old->spots.at[spot->parent], above) &&
                sums[i].total_bytes < above->total_bytes / OUTSTANDING_PART) {
                spot->role = HP_AS_ITEM;
                changed = true;
            }
            spot->wide = false;
        }
        free(sums);
        if (changed) {
            *tally = hp_tally_new();
            hp_tally_merge(*tally, 0, old, false);
            hp_tally_free(old);
        }
    }
}

/* How a spot appears in the tree. All but the first become part of the node above. */
enum form {
    OWN_NODE,
    ATTRIBUTES, /* a dict of them, or keyword arguments */
    SLOTS,      /* the pair of an instance's dict and its slots */
    ARGUMENTS,
    CONTENTS, /* what a set or a subclass of a container is made from, in old protocols */
    ENCODING, /* a name, or part of an opaque value */
    INTERNAL, /* how pandas keeps a column, or Django names a class */
};

struct placed {
    uint32_t node;
    enum form form;
    uint32_t block; /* with several columns, whose nodes share its bytes: in `blocks`, plus 1 */
};

struct block {
    uint32_t first, count; /* in `columns` */
    uint64_t bytes;
};

struct building {
    struct hp_anatomy *a;
    const hp_texts *texts;
    struct hp_interner index;
    hp_buffer text, step;
    HP_VEC(struct block) blocks;
    hp_ids columns;
};

static bool is_encoding(const struct hp_spot *spot, const struct hp_spot *parent) {
    return spot->type <= HP_T_TUPLE || spot->type == HP_T_GLOBAL || spot->role == HP_AS_STATE ||
           (spot->type == HP_T_LIST && parent->role == HP_AS_ARGUMENTS);
}

static enum form form_of(const struct hp_anatomy *a, const struct hp_spot *spots,
                         const struct hp_spot *spot, struct placed above, bool like_slots) {
    const struct hp_spot *parent = &spots[spot->parent];
    uint32_t owner = a->nodes.at[above.node].type;
    unsigned traits = a->names.types.at[owner].traits;
    if (spot->role == HP_AS_DEEPER || spot->role == HP_AS_ROOT)
        return OWN_NODE;
    if (above.form == CONTENTS)
        return OWN_NODE;
    if (above.form == INTERNAL)
        return parent->type == HP_T_LIST && parent->role == HP_AS_INDEX + ARRAY_DATA &&
                       spots[parent->parent].role == HP_AS_STATE
                   ? OWN_NODE
                   : INTERNAL;
    if ((spot->type == HP_T_MANAGER && above.form == ATTRIBUTES) || parent->type == HP_T_MANAGER ||
        (spot->role == HP_AS_ARGUMENTS && traits & HP_MODEL))
        return INTERNAL;
    if (traits & HP_OPAQUE) {
        if (owner == HP_T_ARRAY && spot->type == HP_T_LIST)
            return CONTENTS;
        return is_encoding(spot, parent) || traits & HP_NUMPY_SCALAR ? ENCODING : OWN_NODE;
    }
    if (spot->role == HP_AS_ARGUMENTS)
        return spot->type == HP_T_DICT ? ATTRIBUTES : ARGUMENTS;
    if (spot->role == HP_AS_STATE && spot->type == HP_T_DICT)
        return ATTRIBUTES;
    if (spot->role == HP_AS_STATE && spot->type == HP_T_TUPLE && like_slots)
        return SLOTS;
    if (above.form == SLOTS)
        return ATTRIBUTES;
    if (above.form == ATTRIBUTES && spot->role == HP_AS_KEY && spot->type == HP_T_STR)
        return ENCODING;
    if (above.form == ARGUMENTS && spot->type == HP_T_LIST &&
        (owner == HP_T_SET || owner == HP_T_FROZENSET))
        return CONTENTS;
    if (above.form == ARGUMENTS && traits & HP_REBUILT && spot->role == HP_AS_INDEX + 2)
        return spot->type == HP_T_NONE || spot->type == HP_T_LIST || spot->type == HP_T_DICT ||
                       spot->type == HP_T_TUPLE
                   ? CONTENTS
                   : OWN_NODE;
    /* The class and its base, given to copyreg._reconstructor and its like. */
    if (above.form == ARGUMENTS && spot->type == HP_T_GLOBAL)
        return ENCODING;
    return OWN_NODE;
}

static bool is_identifier(struct hp_str name) {
    for (size_t i = 0; i < name.len; i++) {
        char c = name.at[i];
        if (c != '_' && !(i && hp_is_digit(c)) && !hp_is_letter(c))
            return false;
    }
    return name.len > 0;
}

static struct hp_str literal(struct building *b, uint64_t offset, size_t max_bytes) {
    b->text.len = 0;
    hp_add_text(&b->text, b->texts, offset, max_bytes);
    return hp_buffer_str(&b->text);
}

static void add_quoted(hp_buffer *out, struct hp_str text) {
    hp_buffer_add(out, hp_str("'"));
    hp_add_printable(out, text);
    hp_buffer_add(out, hp_str("'"));
}

static uint32_t step_of(struct building *b, const struct hp_spot *spot, enum form above) {
    static const char *const fixed[HP_AS_INDEX] = {[HP_AS_ROOT] = "$",
                                                   [HP_AS_ITEM] = "[*]",
                                                   [HP_AS_KEY] = ".<keys>",
                                                   [HP_AS_ARGUMENTS] = ".<args>",
                                                   [HP_AS_STATE] = ".<state>",
                                                   [HP_AS_CLASS] = ".<class>",
                                                   [HP_AS_DISCARDED] = ".<dropped>",
                                                   [HP_AS_DEEPER] = "..*"};
    b->step.len = 0;
    if (spot->role == HP_AS_ENTRY) {
        struct hp_str key = literal(b, spot->key_offset, LONGEST_KEY);
        if (is_identifier(key)) {
            hp_buffer_add(&b->step, hp_str("."));
            hp_buffer_add(&b->step, key);
        } else {
            hp_buffer_add(&b->step, hp_str("["));
            add_quoted(&b->step, key);
            hp_buffer_add(&b->step, hp_str("]"));
        }
    } else if (spot->role >= HP_AS_COLUMN) {
        hp_buffer_add(&b->step, hp_str(fixed[HP_AS_ITEM]));
    } else if (spot->role >= HP_AS_INDEX) {
        hp_buffer_printf(&b->step, above == OWN_NODE || above == CONTENTS ? "[%d]" : ".<arg%d>",
                         spot->role - HP_AS_INDEX);
    } else {
        hp_buffer_add(&b->step, hp_str(fixed[spot->role]));
    }
    return hp_intern(&b->a->steps, hp_buffer_str(&b->step));
}

static uint32_t node_at(struct building *b, uint32_t parent, uint32_t type, uint32_t step) {
    uint32_t key[] = {parent, type, step};
    uint32_t id = 1 + hp_intern(&b->index, (struct hp_str){(const char *)key, sizeof key});
    if (id == b->a->nodes.len)
        HP_PUSH(b->a->nodes, {.parent = parent, .type = type, .step = step});
    return id;
}

static uint32_t add_to_node(struct building *b, const struct hp_spot *spot, struct placed above) {
    const struct block *block = above.block ? &b->blocks.at[above.block - 1] : NULL;
    if (block && spot->role >= HP_AS_COLUMN && (uint32_t)spot->role - HP_AS_COLUMN < block->count)
        above.node = b->columns.at[block->first + spot->role - HP_AS_COLUMN];
    uint32_t id = node_at(b, above.node, spot->type, step_of(b, spot, above.form));
    struct hp_pickle_node *node = &b->a->nodes.at[id];
    hp_amounts_add(&node->own, &spot->own);
    if (spot->example_offset && spot->type == HP_T_STR && !node->example) {
        b->step.len = 0;
        add_quoted(&b->step, literal(b, spot->example_offset, LONGEST_EXAMPLE));
        node->example = hp_intern(&b->a->steps, hp_buffer_str(&b->step));
    }
    return id;
}

/* A node for each column of a block. The array is one object, so only the first counts it. */
static struct placed add_columns(struct building *b, const struct hp_spot *spot, uint32_t frame) {
    struct block block = {.first = (uint32_t)b->columns.len, .bytes = spot->own.bytes};
    for (struct hp_str steps = hp_text_at(b->texts, spot->key_offset); steps.len; block.count++) {
        uint32_t step = hp_intern(&b->a->steps, hp_str_field(&steps, '\0'));
        uint32_t id = node_at(b, frame, spot->type, step);
        struct hp_amounts *own = &b->a->nodes.at[id].own;
        *(block.count ? &own->references : &own->count) += spot->own.count;
        own->references += spot->own.references;
        own->magnitude |= spot->own.magnitude;
        HP_PUSH(b->columns, id);
    }
    HP_PUSH(b->blocks, block);
    return (struct placed){b->columns.at[block.first], INTERNAL, (uint32_t)b->blocks.len};
}

static void divide_blocks(struct building *b) {
    HP_EACH (block, b->blocks)
        for (uint32_t i = 0; i < block->count; i++)
            b->a->nodes.at[b->columns.at[block->first + i]].own.bytes +=
                block->bytes / block->count + (i < block->bytes % block->count);
}

static struct placed place(struct building *b, const struct hp_spot *spots,
                           const struct hp_spot *spot, struct placed above, bool like_slots) {
    if (spot->role == HP_AS_ENTRY && hp_text_code(b->texts, spot->key_offset) == HP_PART_STEPS)
        return add_columns(b, spot, above.node);
    enum form form = form_of(b->a, spots, spot, above, like_slots);
    if (form == OWN_NODE)
        return (struct placed){add_to_node(b, spot, above), form, 0};
    if (above.block && b->blocks.at)
        b->blocks.at[above.block - 1].bytes += spot->own.bytes;
    else
        b->a->nodes.at[above.node].own.bytes += spot->own.bytes;
    return (struct placed){above.node, form, above.block};
}

static void build_nodes(struct hp_anatomy *a, const struct hp_tally *tally, const hp_texts *texts) {
    struct building b = {.a = a, .texts = texts};
    const struct hp_spot *spots = tally->spots.at;
    struct summary *sums = summarize(tally);
    struct placed *placed = HP_NEW(struct placed, tally->spots.len);
    for (size_t i = 1; i < tally->spots.len; i++)
        placed[i] = place(&b, spots, &spots[i], placed[spots[i].parent], !sums[i].unlike_slots);
    divide_blocks(&b);
    HP_EACH (node, a->nodes) {
        if (a->names.types.at[node->type].traits & HP_SHAPED) {
            node->dtype = hp_unpack_word(node->own.magnitude >> 32);
            node->shape = hp_unpack_word(node->own.magnitude);
        }
    }
    free(placed);
    free(sums);
    free(b.text.at);
    free(b.step.at);
    free(b.blocks.at);
    free(b.columns.at);
    hp_interner_free(&b.index);
}

void hp_finish_anatomy(struct hp_anatomy *a, struct hp_tally **tally, const hp_texts *texts) {
    fold_wide_dicts(tally);
    build_nodes(a, *tally, texts);
    hp_add_up_totals(a);
}
