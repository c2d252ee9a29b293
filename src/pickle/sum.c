#include "pickle/sum.h"

/* Each value may have keys of its own, so past these numbers paths are joined. */
enum { MOST_KEYS = 200, MOST_NODES = 200000 };

static void add_facts(struct hp_anatomy *to, const struct hp_anatomy *a) {
    if (!to->streams || a->oldest_protocol < to->oldest_protocol)
        to->oldest_protocol = a->oldest_protocol;
    if (a->protocol > to->protocol)
        to->protocol = a->protocol;
    to->bytes += a->bytes;
    to->streams += a->streams;
    to->opcodes += a->opcodes;
    to->old_streams += a->old_streams;
    to->old_protocol_bytes += a->old_protocol_bytes;
    to->buffers += a->buffers;
    to->persistent_ids += a->persistent_ids;
    to->repeats_missed |= a->repeats_missed;
}

static void add_names(struct hp_sum *sum, const struct hp_names_table *from) {
    struct hp_names_table *to = &sum->anatomy->names;
    sum->types.len = 0;
    for (uint32_t type = 0; type < from->types.len; type++) {
        uint32_t id = type < HP_BUILTIN_TYPE_COUNT
                          ? type
                          : hp_type_id(to, hp_str(""), hp_type_name(from, type));
        unsigned traits = to->types.at[id].traits;
        if (id != HP_T_UNKNOWN)
            to->types.at[id] = from->types.at[type];
        to->types.at[id].traits |= traits;
        HP_PUSH(sum->types, id);
    }
    for (uint32_t g = 0; g < from->globals.len; g++) {
        const struct hp_pickle_global *global = &from->globals.at[g];
        uint32_t id = hp_intern(&to->global_names, hp_global_name(from, g));
        if (id == to->globals.len) {
            HP_PUSH(to->globals, *global);
            to->globals.at[id].type = sum->types.at[global->type];
        } else {
            to->globals.at[id].uses += global->uses;
            to->globals.at[id].calls += global->calls;
        }
    }
}

static uint64_t label(uint32_t parent, uint32_t type, struct hp_str step) {
    return hp_pair(parent, type) ^ hp_hash(step);
}

static uint32_t node_in_sum(struct hp_sum *sum, uint32_t parent, uint32_t type,
                            struct hp_str step) {
    struct hp_anatomy *to = sum->anatomy;
    uint32_t id = hp_map_get(&sum->index, label(parent, type, step));
    if (id != HP_NONE)
        return id;
    if (to->nodes.len >= MOST_NODES && parent) {
        while (to->nodes.at[parent].parent)
            parent = to->nodes.at[parent].parent;
        step = hp_str("..*");
    } else if (sum->children.at[parent] >= MOST_KEYS && to->nodes.at[parent].type == HP_T_DICT) {
        step = hp_str("[*]");
    }
    uint32_t *slot = hp_map_at(&sum->index, label(parent, type, step));
    if (*slot == HP_NONE) {
        *slot = (uint32_t)to->nodes.len;
        HP_PUSH(to->nodes, {.parent = parent, .type = type, .step = hp_intern(&to->steps, step)});
        HP_PUSH(sum->children, 0);
        sum->children.at[parent]++;
    }
    return *slot;
}

/* A dtype or a shape stays only while all arrays agree on it. */
static void join_word(struct hp_anatomy *to, uint32_t *word, const struct hp_anatomy *a,
                      uint32_t other) {
    if (!other || *word == HP_NONE)
        return;
    if (other == HP_NONE ||
        (*word && !hp_str_same(to->steps.strings.at[*word], a->steps.strings.at[other])))
        *word = HP_NONE;
    else if (!*word)
        *word = hp_intern(&to->steps, a->steps.strings.at[other]);
}

static struct hp_anatomy *started(struct hp_sum *sum) {
    if (!sum->anatomy) {
        sum->anatomy = hp_anatomy_new();
        HP_PUSH(sum->children, 0);
    }
    return sum->anatomy;
}

void hp_sum_add(struct hp_sum *sum, const struct hp_anatomy *a) {
    struct hp_anatomy *to = started(sum);
    add_facts(to, a);
    add_names(sum, &a->names);
    sum->nodes.len = 0;
    HP_PUSH(sum->nodes, 0);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *from = &a->nodes.at[n];
        HP_PUSH(sum->nodes, node_in_sum(sum, sum->nodes.at[from->parent], sum->types.at[from->type],
                                        a->steps.strings.at[from->step]));
        struct hp_pickle_node *node = &to->nodes.at[sum->nodes.at[n]];
        hp_amounts_add(&node->own, &from->own);
        join_word(to, &node->dtype, a, from->dtype);
        join_word(to, &node->shape, a, from->shape);
        if (from->example && !node->example)
            node->example = hp_intern(&to->steps, a->steps.strings.at[from->example]);
    }
}

struct hp_anatomy *hp_sum_finish(struct hp_sum *sum) {
    struct hp_anatomy *a = started(sum);
    hp_add_up_totals(a);
    hp_map_free(&sum->index);
    free(sum->children.at);
    free(sum->nodes.at);
    free(sum->types.at);
    *sum = (struct hp_sum){0};
    return a;
}
