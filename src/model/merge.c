#include "model/merge.h"

#include "model/identity.h"

bool hp_same_measure(const struct hp_measure *a, const struct hp_measure *b) {
    return a->method == b->method && a->evidence == b->evidence && strcmp(a->unit, b->unit) == 0 &&
           strcmp(a->event ? a->event : "", b->event ? b->event : "") == 0;
}

struct hp_profile *hp_profile_new_like(const struct hp_profile *like) {
    struct hp_profile *p = hp_profile_new(like->measure);
    p->samples = like->samples;
    p->rounding = like->rounding;
    p->start_up = like->start_up;
    p->traits = like->traits;
    p->input_count = like->input_count;
    p->first_input = hp_add_string(p, hp_string(like, like->first_input));
    hp_counts_merge(&p->counts, &like->counts, NULL, NULL);
    return p;
}

struct hp_copier hp_copier_new(struct hp_profile *into, const struct hp_profile *from) {
    return (struct hp_copier){.into = into,
                              .from = from,
                              .strings = hp_new_ids(from->strings.strings.len),
                              .functions = hp_new_ids(from->functions.len),
                              .frames = hp_new_ids(from->frames.len)};
}

void hp_copier_free(struct hp_copier *c) {
    free(c->strings);
    free(c->functions);
    free(c->frames);
}

static hp_string_id copy_string(struct hp_copier *c, hp_string_id id) {
    if (c->strings[id] == HP_NONE)
        c->strings[id] = hp_add_string(c->into, hp_string(c->from, id));
    return c->strings[id];
}

hp_function_id hp_copy_function(struct hp_copier *c, hp_function_id f) {
    if (c->twins)
        f = c->twins[f];
    if (c->functions[f] != HP_NONE)
        return c->functions[f];
    const struct hp_function *original = &c->from->functions.at[f];
    struct hp_function_key key = original->key;
    key.name = copy_string(c, key.name);
    key.file = copy_string(c, key.file);
    key.module = copy_string(c, key.module);
    hp_function_id copy = c->functions[f] = hp_add_function(c->into, key);
    c->into->functions.at[copy].scaled |= original->scaled;
    if (original->family != HP_NONE && c->from->families.at[original->family].ambiguity) {
        struct hp_family *family = hp_family_of(c->into, copy);
        if (family->ambiguity != HP_FILES_DIFFER)
            family->ambiguity = c->from->families.at[original->family].ambiguity;
    }
    return copy;
}

hp_frame_id hp_copy_frame(struct hp_copier *c, hp_frame_id frame) {
    if (c->frames[frame] == HP_NONE) {
        struct hp_frame copy = c->from->frames.at[frame];
        copy.function = hp_copy_function(c, copy.function);
        copy.step = copy_string(c, copy.step);
        c->frames[frame] = hp_add_frame(c->into, copy);
    }
    return c->frames[frame];
}

void hp_copy_row(struct hp_copier *c, const struct hp_row *row, double factor) {
    hp_frame_id frame = hp_copy_frame(c, row->frame);
    struct hp_row *sum = hp_add_row(c->into, frame, copy_string(c, row->command));
    sum->self += row->self * factor;
    sum->total += row->total * factor;
    sum->calls += row->calls * factor;
    sum->primitive_calls += row->primitive_calls * factor;
}

void hp_copy_edge(struct hp_copier *c, const struct hp_edge *edge, double factor) {
    hp_function_id caller = hp_copy_function(c, edge->caller);
    struct hp_edge *sum = hp_add_edge(c->into, caller, hp_copy_function(c, edge->callee));
    sum->self += edge->self * factor;
    sum->total += edge->total * factor;
    sum->calls += edge->calls * factor;
    sum->primitive_calls += edge->primitive_calls * factor;
}

static void copy_all(struct hp_profile *into, const struct hp_profile *from,
                     const hp_function_id *twins) {
    struct hp_copier c = hp_copier_new(into, from);
    c.twins = twins;
    hp_node_id *nodes = HP_NEW(hp_node_id, from->nodes.len);
    for (hp_node_id n = 0; n < from->nodes.len; n++) {
        const struct hp_node *node = &from->nodes.at[n];
        if (n != HP_ROOT)
            nodes[n] = hp_add_node(into, nodes[node->parent], hp_copy_frame(&c, node->frame));
        into->nodes.at[nodes[n]].self += node->self;
    }
    HP_EACH (row, from->rows)
        hp_copy_row(&c, row, 1);
    if (from->nodes.len == 1)
        HP_EACH (edge, from->edges)
            hp_copy_edge(&c, edge, 1);
    into->total += from->total;
    free(nodes);
    hp_copier_free(&c);
}

void hp_profile_merge(struct hp_profile *into, const struct hp_profile *from) {
    copy_all(into, from, NULL);
    hp_counts_merge(&into->counts, &from->counts, NULL, NULL);
    if (!isnan(from->samples))
        hp_count_samples(into, from->samples);
    into->rounding += from->rounding;
    into->traits |= from->traits;
    into->input_count += from->input_count;
    if (!into->first_input)
        into->first_input = hp_add_string(into, hp_string(from, from->first_input));
}

void hp_profile_unify(struct hp_profile **p) {
    hp_function_id *twins = hp_find_twins(*p);
    if (!twins)
        return;
    struct hp_profile *unified = hp_profile_new_like(*p);
    copy_all(unified, *p, twins);
    hp_profile_free(*p);
    *p = unified;
    free(twins);
}
