/* Functions are placed one at a time, and an edge to one that is already placed is dropped.
 * The next is always the one whose time is best explained by the callers placed so far. The entries
 * into a recursion explain all of its time, so the edges that get dropped are the recursive ones.
 */
#include "export/acyclic.h"

#include "base/sort.h"

struct call {
    const struct hp_edge *edge;
    hp_weight weight;
};

/* A function's next visit, while its callers are being placed. */
struct waiting {
    struct hp_visit visit;
    hp_weight expected, arrived;
    hp_weight to_come; /* the weight of the calls still to be placed, and their number */
    uint32_t callers_to_come;
    uint32_t next_call; /* those before it belong to earlier visits */
    uint32_t last_visit;
    bool open;
    bool reaches_cycle; /* any other function can wait for all its callers */
};

struct candidate {
    double explained;
    hp_weight expected;
    hp_function_id function;
};

struct placing {
    const struct hp_profile *p;
    struct call *calls; /* the edges; each caller's are sorted, heaviest first */
    struct waiting *waiting;
    HP_VEC(struct candidate) heap; /* may hold stale entries */
    hp_visits visits;
};

static bool goes_before(struct candidate a, struct candidate b) {
    if (a.explained != b.explained)
        return a.explained > b.explained;
    return a.expected != b.expected ? a.expected > b.expected : a.function < b.function;
}

static struct candidate rate(const struct placing *g, hp_function_id f) {
    const struct waiting *w = &g->waiting[f];
    double explained = !w->callers_to_come ? 2 : !w->reaches_cycle ? -1 : w->arrived / w->expected;
    return (struct candidate){w->callers_to_come ? fmin(explained, 1) : explained, w->expected, f};
}

static void offer(struct placing *g, hp_function_id f) {
    struct candidate added = rate(g, f);
    size_t i = g->heap.len;
    HP_PUSH(g->heap, added);
    for (; i && goes_before(added, g->heap.at[(i - 1) / 2]); i = (i - 1) / 2)
        g->heap.at[i] = g->heap.at[(i - 1) / 2];
    g->heap.at[i] = added;
}

static struct candidate take_best(struct placing *g) {
    struct candidate *heap = g->heap.at, best = heap[0], last = heap[--g->heap.len];
    size_t i = 0;
    for (size_t child = 1; child < g->heap.len; i = child, child = 2 * i + 1) {
        child += child + 1 < g->heap.len && goes_before(heap[child + 1], heap[child]);
        if (!goes_before(heap[child], last))
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return best;
}

/* An edge without a time gets the callee's average per call. None is quite weightless. */
static hp_weight weight_of(const struct hp_profile *p, const struct hp_edge *edge) {
    const struct hp_function *callee = &p->functions.at[edge->callee];
    hp_weight by_calls = hp_least_total(callee) * fmin(edge->calls / callee->calls, 1);
    return fmax(isnan(edge->total) ? by_calls : edge->total, 1e-9);
}

static int heaviest_first(const void *left, const void *right) {
    const struct call *a = left, *b = right;
    int order = HP_ORDER(a->edge->caller, b->edge->caller);
    order = order ? order : HP_ORDER(b->weight, a->weight);
    return order ? order : HP_ORDER(a->edge->callee, b->edge->callee);
}

/* Peels off functions that call nothing, then those that call only them, and so on. */
static void find_cycles(struct placing *g) {
    const struct hp_profile *p = g->p;
    uint32_t *callees = HP_NEW(uint32_t, p->functions.len);
    hp_ids peeled = {0};
    HP_EACH (edge, p->edges)
        callees[edge->caller] += edge->caller != edge->callee;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (!callees[f])
            HP_PUSH(peeled, f);
    for (size_t i = 0; i < peeled.len; i++) {
        hp_function_id f = peeled.at[i];
        HP_EACH_CALLER (edge, p, f)
            if (edge->caller != f && !--callees[edge->caller])
                HP_PUSH(peeled, edge->caller);
    }
    for (hp_function_id f = 0; f < p->functions.len; f++)
        g->waiting[f].reaches_cycle = callees[f] > 0;
    free(peeled.at);
    free(callees);
}

/* Calls that no edge accounts for came from the frame that started profiling. */
static void start_waiting(struct placing *g, hp_function_id f) {
    const struct hp_function *function = &g->p->functions.at[f];
    struct waiting *w = &g->waiting[f];
    double calls_left = function->calls;
    hp_weight self_left = function->self;
    HP_EACH_CALLER (edge, g->p, f) {
        calls_left -= edge->calls;
        self_left -= edge->self;
        w->to_come += edge->caller == f ? 0 : weight_of(g->p, edge);
        w->callers_to_come += edge->caller != f;
    }
    w->visit = (struct hp_visit){.function = f, .self = fmax(self_left, 0)};
    w->expected = fmax(hp_least_total(function), 1e-9);
    w->next_call = g->p->first_out[f];
    w->last_visit = HP_NONE;
    w->open = true;
    if (calls_left > 0 && calls_left >= function->primitive_calls)
        w->arrived = w->expected;
    else if (!(calls_left <= 0) && w->to_come < 0.99 * w->expected)
        w->arrived = w->expected - w->to_come;
    if (w->arrived > 0)
        HP_PUSH(w->visit.links, {HP_NONE, w->arrived});
    offer(g, f);
}

/* Where the calls of the visit end. Those that cannot fit in its time are left for a later visit,
 * if they fit that one and the main callee is not itself part of a recursion. */
static uint32_t end_of_calls(const struct placing *g, hp_function_id f) {
    const struct waiting *w = &g->waiting[f];
    uint32_t cut = w->next_call, end = g->p->first_out[f + 1];
    if (cut == end || !hp_recurses(g->p, f) || hp_recurses(g->p, g->calls[cut].edge->callee))
        return end;
    hp_weight room = w->expected - g->calls[cut++].weight;
    while (cut < end && g->calls[cut].weight / 2 <= room)
        room -= g->calls[cut++].weight;
    return cut < end && g->calls[cut].weight <= w->to_come * 1.01 ? cut : end;
}

static void place_call(struct placing *g, uint32_t visit, const struct call *call) {
    hp_function_id callee = call->edge->callee;
    struct waiting *w = &g->waiting[callee];
    bool folds = !w->open || callee == call->edge->caller;
    (folds ? &g->visits.at[w->last_visit] : &w->visit)->self += fmax(call->edge->self, 0);
    if (folds)
        return;
    HP_PUSH(w->visit.links, {visit, call->weight});
    w->arrived += call->weight;
    w->to_come -= call->weight;
    w->callers_to_come--;
    offer(g, callee);
}

static void place(struct placing *g, hp_function_id f) {
    struct waiting *w = &g->waiting[f];
    uint32_t end = end_of_calls(g, f);
    if (!w->visit.links.len)
        HP_PUSH(w->visit.links, {w->last_visit, 1});
    w->last_visit = (uint32_t)g->visits.len;
    HP_PUSH(g->visits, w->visit);
    w->visit = (struct hp_visit){.function = f};
    w->open = end < g->p->first_out[f + 1];
    w->expected = fmax(fmin(w->expected, w->to_come), 1e-9);
    w->arrived = 0;
    for (; w->next_call < end; w->next_call++)
        place_call(g, w->last_visit, &g->calls[w->next_call]);
    if (w->open)
        offer(g, f);
}

/* The edges' own times only say how to divide the function's, which is the one to keep. */
static void share_own_time(struct placing *g) {
    hp_weight *by_edges = HP_NEW(hp_weight, g->p->functions.len);
    hp_weight *left = HP_NEW(hp_weight, g->p->functions.len);
    for (hp_function_id f = 0; f < g->p->functions.len; f++)
        left[f] = fmax(g->p->functions.at[f].self, 0);
    HP_EACH (visit, g->visits)
        by_edges[visit->function] += visit->self;
    for (size_t i = 0; i < g->visits.len; i++) {
        struct hp_visit *visit = &g->visits.at[i];
        hp_function_id f = visit->function;
        hp_weight part = rint(g->p->functions.at[f].self * visit->self / by_edges[f]);
        left[f] -= visit->self = i == g->waiting[f].last_visit ? left[f] : fmin(part, left[f]);
    }
    free(left);
    free(by_edges);
}

hp_visits hp_break_cycles(const struct hp_profile *p) {
    struct placing g = {.p = p,
                        .calls = HP_NEW(struct call, p->edges.len),
                        .waiting = HP_NEW(struct waiting, p->functions.len)};
    for (size_t i = 0; i < p->edges.len; i++)
        g.calls[i] = (struct call){&p->edges.at[i], weight_of(p, &p->edges.at[i])};
    hp_sort(g.calls, p->edges.len, sizeof *g.calls, heaviest_first);
    find_cycles(&g);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        start_waiting(&g, f);
    while (g.heap.len) {
        struct candidate best = take_best(&g);
        if (g.waiting[best.function].open && !goes_before(best, rate(&g, best.function)))
            place(&g, best.function);
    }
    share_own_time(&g);
    free(g.heap.at);
    free(g.waiting);
    free(g.calls);
    return g.visits;
}

void hp_visits_free(hp_visits *visits) {
    HP_EACH (visit, *visits)
        free(visit->links.at);
    free(visits->at);
}
