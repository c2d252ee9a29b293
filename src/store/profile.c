#include "store/profile.h"

static hp_frame_id frame_of(struct hp_profile *p, struct hp_str name, struct hp_str step) {
    struct hp_function_key key = {.name = hp_add_string(p, name), .kind = HP_DATA};
    struct hp_frame frame = {.function = hp_add_function(p, key), .step = hp_add_string(p, step)};
    return hp_add_frame(p, frame);
}

struct growing {
    struct hp_profile *p;
    const struct hp_anatomy *a;
    hp_frame_id *frames; /* of each node */
    hp_node_id *ids;     /* of each node, beneath ids[0] */
};

static void add_bytes(struct growing *g, uint32_t node, uint64_t bytes) {
    g->ids[node] = hp_add_node(g->p, g->ids[g->a->nodes.at[node].parent], g->frames[node]);
    hp_add_sample(g->p, g->ids[node], (hp_weight)bytes);
}

static void add_values(struct growing *g, const struct hp_store *store) {
    struct hp_profile *p = g->p;
    HP_EACH (value, store->values) {
        struct hp_str pattern = hp_str(store->groups.at[value->group].pattern);
        g->ids[0] = hp_add_node(p, HP_ROOT, frame_of(p, pattern, pattern));
        for (uint64_t i = value->first_part; i < value->first_part + value->part_count; i++)
            add_bytes(g, store->parts.at[i].node, store->parts.at[i].bytes);
        if (!value->is_pickle)
            hp_add_sample(
                p, hp_add_node(p, g->ids[0], frame_of(p, hp_str("(not a pickle)"), hp_str(""))),
                (hp_weight)value->bytes);
    }
}

void hp_add_store(const struct hp_store *store, struct hp_loaded *loaded) {
    const struct hp_anatomy *a = store->whole;
    struct hp_measure bytes = {.unit = "bytes", .method = HP_STORED, .evidence = HP_STACKS};
    struct growing g = {hp_loaded_profile(loaded, bytes), a, HP_NEW(hp_frame_id, a->nodes.len),
                        HP_NEW(hp_node_id, a->nodes.len)};
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        struct hp_str step = store->kind && !node->parent
                                 ? hp_str("") /* the pattern stands for $ */
                                 : a->steps.strings.at[node->step];
        g.frames[n] = frame_of(g.p, hp_type_name(&a->names, node->type), step);
        if (!store->kind)
            add_bytes(&g, n, node->own.bytes);
    }
    if (store->kind)
        add_values(&g, store);
    free(g.frames);
    free(g.ids);
}
