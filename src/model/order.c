#include "model/order.h"

#include "base/sort.h"

static int compare_strings(const struct hp_profile *p, hp_string_id a, hp_string_id b) {
    if (a == b)
        return 0;
    struct hp_str x = hp_string(p, a), y = hp_string(p, b);
    int order = memcmp(x.at, y.at, x.len < y.len ? x.len : y.len);
    return order ? order : HP_ORDER(x.len, y.len);
}

static int compare_functions(const void *left, const void *right, void *profile) {
    const struct hp_profile *p = profile;
    const struct hp_function_key *a = &p->functions.at[*(const uint32_t *)left].key;
    const struct hp_function_key *b = &p->functions.at[*(const uint32_t *)right].key;
    int order = compare_strings(p, a->name, b->name);
    order = order ? order : compare_strings(p, a->file, b->file);
    order = order ? order : compare_strings(p, a->module, b->module);
    order = order ? order : HP_ORDER(a->line, b->line);
    return order ? order : HP_ORDER(a->kind, b->kind);
}

static int compare_frames(const struct hp_profile *p, hp_frame_id left, hp_frame_id right) {
    const struct hp_frame *a = &p->frames.at[left], *b = &p->frames.at[right];
    int order = HP_ORDER(a->function, b->function);
    order = order ? order : HP_ORDER(a->line, b->line);
    order = order ? order : HP_ORDER(a->inlined, b->inlined);
    return order ? order : compare_strings(p, a->step, b->step);
}

static int compare_rows(const void *left, const void *right, void *profile) {
    const struct hp_row *a = left, *b = right;
    int order = compare_strings(profile, a->command, b->command);
    return order ? order : compare_frames(profile, a->frame, b->frame);
}

static void sum_node_totals(struct hp_profile *p) {
    HP_EACH (node, p->nodes)
        node->total = node->self;
    for (size_t n = p->nodes.len - 1; n > HP_ROOT; n--)
        p->nodes.at[p->nodes.at[n].parent].total += p->nodes.at[n].total;
}

static hp_ids used_functions(struct hp_profile *p) {
    bool *used = HP_NEW(bool, p->functions.len);
    sum_node_totals(p);
    for (size_t n = 1; n < p->nodes.len; n++)
        if (p->nodes.at[n].total > 0)
            used[p->frames.at[p->nodes.at[n].frame].function] = true;
    HP_EACH (row, p->rows)
        used[p->frames.at[row->frame].function] = true;
    HP_EACH (edge, p->edges)
        used[edge->caller] = used[edge->callee] = true;
    hp_ids ids = {0};
    HP_RESERVE(ids, p->functions.len);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (used[f])
            HP_PUSH(ids, f);
    free(used);
    return ids;
}

void hp_order_functions(struct hp_profile *p) {
    hp_ids order = used_functions(p);
    hp_sort_with(order.at, order.len, sizeof *order.at, compare_functions, p);
    hp_function_id *renamed = hp_new_ids(p->functions.len);
    struct hp_function *sorted = HP_NEW(struct hp_function, order.len);
    for (hp_function_id f = 0; f < order.len; f++) {
        renamed[order.at[f]] = f;
        sorted[f] = p->functions.at[order.at[f]];
    }
    free(p->functions.at);
    p->functions.at = sorted;
    p->functions.len = p->functions.cap = order.len;
    HP_EACH (frame, p->frames)
        frame->function = renamed[frame->function];
    HP_EACH (edge, p->edges) {
        edge->caller = renamed[edge->caller];
        edge->callee = renamed[edge->callee];
    }
    hp_sort_with(p->rows.at, p->rows.len, sizeof *p->rows.at, compare_rows, p);
    free(renamed);
    free(order.at);
}

/* Turns counts, stored one place to the right, into the start of each run. */
static void accumulate(uint32_t *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
}

static int compare_siblings(const void *left, const void *right, void *profile) {
    const struct hp_profile *p = profile;
    return compare_frames(p, p->nodes.at[*(const uint32_t *)left].frame,
                          p->nodes.at[*(const uint32_t *)right].frame);
}

void hp_order_nodes(struct hp_profile *p) {
    size_t count = p->nodes.len;
    struct hp_node *old = p->nodes.at;
    uint32_t *first = HP_NEW(uint32_t, count + 2), *children = HP_NEW(uint32_t, count);
    HP_EACH (node, p->nodes)
        node->end = 1; /* the subtree's size, until the node has its place */
    for (size_t n = count - 1; n > HP_ROOT; n--) {
        if (old[n].total > 0) {
            old[old[n].parent].end += old[n].end;
            first[old[n].parent + 2]++;
        }
    }
    accumulate(first, count + 1);
    for (uint32_t n = 1; n < count; n++)
        if (old[n].total > 0)
            children[first[old[n].parent + 1]++] = n;

    struct hp_node *sorted = HP_NEW(struct hp_node, old[HP_ROOT].end);
    hp_node_id *renamed = HP_NEW(hp_node_id, count);
    sorted[HP_ROOT] = old[HP_ROOT];
    for (size_t n = 0; n < count; n++) {
        if (first[n + 1] - first[n] > 1)
            hp_sort_with(children + first[n], first[n + 1] - first[n], sizeof *children,
                         compare_siblings, p);
        hp_node_id next = renamed[n] + 1;
        for (uint32_t i = first[n]; i < first[n + 1]; i++) {
            struct hp_node *node = &sorted[next];
            renamed[children[i]] = next;
            *node = old[children[i]];
            node->parent = renamed[n];
            node->function = p->frames.at[node->frame].function;
            next = node->end += next;
        }
    }
    p->nodes.at = sorted;
    p->nodes.len = p->nodes.cap = sorted[HP_ROOT].end;
    free(old);
    free(renamed);
    free(children);
    free(first);
}

/* A stable counting sort of pointers to the edges; returns where each function's run starts. */
static uint32_t *bucket(const struct hp_profile *p, const struct hp_edge *const *from,
                        const struct hp_edge **to, bool by_caller) {
    uint32_t *first = HP_NEW(uint32_t, p->functions.len + 2);
    HP_EACH (edge, p->edges)
        first[(by_caller ? edge->caller : edge->callee) + 2]++;
    accumulate(first, p->functions.len + 1);
    for (size_t i = 0; i < p->edges.len; i++) {
        const struct hp_edge *edge = from ? from[i] : &p->edges.at[i];
        to[first[(by_caller ? edge->caller : edge->callee) + 1]++] = edge;
    }
    return first;
}

void hp_order_edges(struct hp_profile *p) {
    const struct hp_edge **order = HP_NEW(const struct hp_edge *, p->edges.len);
    p->incoming = HP_NEW(const struct hp_edge *, p->edges.len);
    free(bucket(p, NULL, p->incoming, false));
    p->first_out = bucket(p, p->incoming, order, true);
    struct hp_edge *sorted = HP_NEW(struct hp_edge, p->edges.len);
    for (size_t i = 0; i < p->edges.len; i++)
        sorted[i] = *order[i];
    free(p->edges.at);
    p->edges.at = sorted;
    p->edges.cap = p->edges.len;
    p->first_in = bucket(p, NULL, p->incoming, false);
    free(order);
}
