#include "export/unfold.h"

#include "base/sort.h"
#include "export/acyclic.h"
#include "model/merge.h"

/* A stack that ends in some visit, with the weight at and beneath it. */
struct stack {
    hp_node_id node;
    uint32_t depth;
    hp_weight weight;
};

struct unfolding {
    struct hp_copier copier;
    hp_visits visits;
    hp_weight *totals; /* by visit */
    hp_weight least;   /* a lighter stack is merged into a heavier one of the same function */
    HP_VEC(struct stack) stacks;
    size_t *first_stack; /* by visit; each one's stacks are sorted, heaviest first */
};

/* From the leaves up, divides each visit's own time and its callees' among its callers. The links'
 * weights become those parts; one below `least` goes to the others. Returns the sum of totals. */
static hp_weight flow_upwards(struct unfolding *u, hp_weight least) {
    hp_weight sum = 0;
    memset(u->totals, 0, u->visits.len * sizeof *u->totals);
    for (size_t i = u->visits.len; i--;) {
        struct hp_visit *visit = &u->visits.at[i];
        hp_weight total = u->totals[i] += visit->self, kept = 0;
        const struct hp_link *heaviest = visit->links.at;
        HP_EACH (link, visit->links)
            heaviest = link->weight > heaviest->weight ? link : heaviest;
        HP_EACH (link, visit->links)
            kept += link->weight = link->weight < least && link != heaviest ? 0 : link->weight;
        HP_EACH (link, visit->links) {
            link->weight = kept > 0 ? total * (link->weight / kept) : 0;
            if (link->caller != HP_NONE)
                u->totals[link->caller] += link->weight;
        }
        sum += total;
    }
    return sum;
}

static void add_stack(struct unfolding *u, struct stack above, hp_frame_id frame,
                      hp_weight weight) {
    struct hp_profile *out = u->copier.into;
    if (above.depth == HP_UNFOLD_DEPTH) {
        above.node = out->nodes.at[above.node].parent;
        above.depth--;
    }
    HP_PUSH(u->stacks, {hp_add_node(out, above.node, frame), above.depth + 1, weight});
}

/* Divides the link's weight among the caller's stacks, in proportion to theirs. */
static void follow(struct unfolding *u, const struct hp_link *link, hp_frame_id frame) {
    if (link->caller == HP_NONE) {
        add_stack(u, (struct stack){.node = HP_ROOT}, frame, link->weight);
        return;
    }
    size_t first = u->first_stack[link->caller], end = first;
    double fraction = link->weight / u->totals[link->caller];
    hp_weight taken = 0;
    while (end < u->first_stack[link->caller + 1] &&
           (end == first || u->stacks.at[end].weight * fraction >= u->least))
        taken += u->stacks.at[end++].weight;
    for (size_t i = first; i < end; i++)
        add_stack(u, u->stacks.at[i], frame, link->weight * (u->stacks.at[i].weight / taken));
}

static int heaviest_first(const void *left, const void *right) {
    const struct stack *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->node, b->node);
}

static void unfold_visit(struct unfolding *u, size_t index) {
    const struct hp_visit *visit = &u->visits.at[index];
    struct hp_frame frame = {.function = hp_copy_function(&u->copier, visit->function)};
    size_t first = u->stacks.len;
    HP_EACH (link, visit->links)
        if (link->weight > 0)
            follow(u, link, hp_add_frame(u->copier.into, frame));
    u->first_stack[index + 1] = u->stacks.len;
    if (u->stacks.len == first)
        return;
    hp_sort(u->stacks.at + first, u->stacks.len - first, sizeof *u->stacks.at, heaviest_first);

    /* The heaviest stack takes what rounding leaves, so the own time is kept exactly. */
    hp_weight left = visit->self;
    for (size_t i = first + 1; i < u->stacks.len; i++) {
        hp_weight part = floor(visit->self * (u->stacks.at[i].weight / u->totals[index]));
        hp_add_sample(u->copier.into, u->stacks.at[i].node, part);
        left -= part;
    }
    hp_add_sample(u->copier.into, u->stacks.at[first].node, fmax(left, 0));
}

static void unfold_edges(struct hp_profile *out, const struct hp_profile *p) {
    struct unfolding u = {.copier = hp_copier_new(out, p), .visits = hp_break_cycles(p)};
    u.totals = HP_NEW(hp_weight, u.visits.len);
    u.first_stack = HP_NEW(size_t, u.visits.len + 1);

    /* A visit has at most total / least stacks above that weight, and as many links. */
    u.least = flow_upwards(&u, 0) * 2 / HP_UNFOLD_SPARE;
    if (p->edges.len > HP_UNFOLD_SPARE / 2)
        u.least = flow_upwards(&u, u.least) * 2 / HP_UNFOLD_SPARE;
    for (size_t i = 0; i < u.visits.len; i++)
        unfold_visit(&u, i);
    out->traits |= HP_ESTIMATED;
    free(u.first_stack);
    free(u.stacks.at);
    free(u.totals);
    hp_visits_free(&u.visits);
    hp_copier_free(&u.copier);
}

/* Copies the call trees, and takes their own time off `left`, which is by function. */
static void copy_trees(struct hp_copier *c, hp_weight *left) {
    const struct hp_profile *p = c->from;
    hp_node_id *copies = HP_NEW(hp_node_id, p->nodes.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        copies[n] = hp_add_node(c->into, copies[node->parent], hp_copy_frame(c, node->frame));
        hp_add_sample(c->into, copies[n], node->self);
        left[node->function] -= node->self;
    }
    free(copies);
}

/* A table's call trees as they are, and then the own time that they leave out. */
static void list_rows(struct hp_profile *out, const struct hp_profile *p) {
    struct hp_copier copier = hp_copier_new(out, p);
    hp_weight *left = HP_NEW(hp_weight, p->functions.len), all_left = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        left[f] = p->functions.at[f].self;
    copy_trees(&copier, left);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        all_left += fmax(left[f], 0);

    /* A tree that was cut short holds samples of rows that it does not name. */
    bool has_trees = p->nodes.len > 1;
    double scale = has_trees ? fmin(fmax(p->total - out->total, 0) / all_left, 1) : 1;
    hp_node_id above = has_trees ? hp_add_node(out, HP_ROOT, hp_add_gap(out)) : HP_ROOT;
    HP_EACH (row, p->rows) {
        hp_weight *of_function = &left[p->frames.at[row->frame].function];
        if (!(row->self > 0 && *of_function > 0))
            continue;
        hp_weight self = fmin(row->self, *of_function);
        *of_function -= self;
        hp_node_id parent = above;
        if (row->command)
            parent = hp_add_node(out, above, hp_add_group(out, hp_string(p, row->command)));
        hp_add_sample(out, hp_add_node(out, parent, hp_copy_frame(&copier, row->frame)),
                      self * scale);
    }
    out->traits |= HP_PARTIAL;
    free(left);
    hp_copier_free(&copier);
}

struct hp_profile *hp_unfold(const struct hp_profile *p) {
    struct hp_profile *out = hp_profile_new_like(p);
    out->measure.evidence = HP_STACKS;
    if (p->nodes.len == 1 && p->edges.len)
        unfold_edges(out, p);
    else
        list_rows(out, p);
    if (!(out->total > 0)) {
        hp_profile_free(out);
        return NULL;
    }
    if (p->total - out->total > p->total * 1e-9) {
        struct hp_function_key key = {.name = hp_add_string(out, hp_str("[not listed]")),
                                      .kind = HP_GAP};
        hp_frame_id gap =
            hp_add_frame(out, (struct hp_frame){.function = hp_add_function(out, key)});
        hp_add_sample(out, hp_add_node(out, HP_ROOT, gap), p->total - out->total);
    }
    hp_profile_finish(out);
    return out;
}

hp_function_id *hp_originals(const struct hp_profile *copy, const struct hp_profile *original) {
    struct hp_interner keys = {0};
    HP_EACH (function, original->functions)
        hp_intern(&keys, (struct hp_str){(const char *)&function->key, sizeof function->key});
    hp_function_id *originals = hp_new_ids(copy->functions.len);
    for (hp_function_id f = 0; f < copy->functions.len; f++) {
        struct hp_function_key key = copy->functions.at[f].key;
        key.name = hp_interned(&original->strings, hp_name_of(copy, f));
        key.file = hp_interned(&original->strings, hp_file_of(copy, f));
        key.module = hp_interned(&original->strings, hp_module_of(copy, f));
        originals[f] = hp_interned(&keys, (struct hp_str){(const char *)&key, sizeof key});
    }
    hp_interner_free(&keys);
    return originals;
}
