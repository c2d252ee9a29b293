#include "export/edges.h"

#include "base/sort.h"

static int heaviest_first(const void *left, const void *right) {
    const struct hp_edge *a = left, *b = right;
    int order = HP_ORDER(fmax(b->total, 0), fmax(a->total, 0));
    return order ? order : HP_ORDER(hp_pair(a->caller, a->callee), hp_pair(b->caller, b->callee));
}

hp_edges hp_heaviest_edges(const struct hp_profile *p, const uint32_t *places) {
    hp_edges edges = {0};
    HP_EACH (edge, p->edges)
        if (places[edge->caller] != HP_NONE && places[edge->callee] != HP_NONE)
            HP_PUSH(edges, *edge);
    HP_SORT(edges, heaviest_first);
    return edges;
}
