/* print_callers and print_callees give the edges' figures only; this recovers the functions'. */
#include "read/pstats/printed.h"

/* The edges that leave each function, as linked lists. */
struct links {
    uint32_t *first, *next, *to;
};

static struct links link_edges(const struct hp_printed *printed, bool backwards) {
    size_t count = printed->edges.len;
    struct links l = {hp_new_ids(printed->functions.len), hp_new_ids(count), hp_new_ids(count)};
    for (uint32_t e = 0; e < count; e++) {
        const struct hp_printed_edge *edge = &printed->edges.at[e];
        uint32_t from = backwards ? edge->callee : edge->caller;
        l.to[e] = backwards ? edge->caller : edge->callee;
        l.next[e] = l.first[from];
        l.first[from] = e;
    }
    return l;
}

static void free_links(struct links l) {
    free(l.first);
    free(l.next);
    free(l.to);
}

/* Marks with `start` all that it reaches and that has no mark, using up the links. */
static void search(struct links l, uint32_t start, uint32_t *mark, hp_ids *finished) {
    hp_ids stack = {0};
    mark[start] = start;
    HP_PUSH(stack, start);
    while (stack.len) {
        uint32_t f = stack.at[stack.len - 1], e = l.first[f];
        if (e == HP_NONE) {
            HP_PUSH(*finished, f);
            stack.len--;
            continue;
        }
        l.first[f] = l.next[e];
        if (mark[l.to[e]] == HP_NONE) {
            mark[l.to[e]] = start;
            HP_PUSH(stack, l.to[e]);
        }
    }
    free(stack.at);
}

/* Functions that can reach one another get the same number (Kosaraju's method). */
static uint32_t *find_cycles(const struct hp_printed *printed) {
    size_t count = printed->functions.len;
    struct links down = link_edges(printed, false), up = link_edges(printed, true);
    uint32_t *seen = hp_new_ids(count), *cycle = hp_new_ids(count);
    hp_ids order = {0}, unused = {0};
    for (uint32_t f = 0; f < count; f++)
        if (seen[f] == HP_NONE)
            search(down, f, seen, &order);
    for (size_t i = order.len; i--;)
        if (cycle[order.at[i]] == HP_NONE)
            search(up, order.at[i], cycle, &unused);
    free(unused.at);
    free(order.at);
    free(seen);
    free_links(up);
    free_links(down);
    return cycle;
}

/* What a function's edges say. Calls that cross the border of its cycle never overlap in time. */
struct tally {
    struct hp_figures in; /* `total` leaves out calls from itself */
    hp_weight entering, leaving, largest;
    hp_weight most; /* all the time of its cycle */
    bool called;
};

static void add_up_cycles(const struct hp_printed *printed, const uint32_t *cycle,
                          struct tally *tallies) {
    size_t count = printed->functions.len;
    hp_weight *entering = HP_NEW(hp_weight, count), *parts = HP_NEW(hp_weight, count);
    for (size_t f = 0; f < count; f++) {
        struct tally *t = &tallies[f];
        if (!isnan(printed->functions.at[f].figures.self))
            t->in.self = printed->functions.at[f].figures.self;
        entering[cycle[f]] += t->entering;
        parts[cycle[f]] += t->in.self + t->leaving;
    }
    for (size_t f = 0; f < count; f++)
        tallies[f].most = fmax(entering[cycle[f]], parts[cycle[f]]);
    free(parts);
    free(entering);
}

static struct tally *tally_edges(const struct hp_printed *printed) {
    struct tally *tallies = HP_NEW(struct tally, printed->functions.len);
    uint32_t *cycle = find_cycles(printed);
    HP_EACH (edge, printed->edges) {
        struct tally *caller = &tallies[edge->caller], *callee = &tallies[edge->callee];
        hp_weight total = edge->figures.total;
        callee->called = true;
        callee->in.self += edge->figures.self;
        callee->in.calls += edge->figures.calls;
        if (caller != callee) {
            callee->in.total += total;
            callee->in.primitive_calls += edge->figures.primitive_calls;
        }
        if (cycle[edge->caller] != cycle[edge->callee]) {
            callee->entering += total;
            caller->leaving += total;
        }
        callee->largest = fmax(callee->largest, total);
        caller->largest = fmax(caller->largest, total);
    }
    add_up_cycles(printed, cycle, tallies);
    free(cycle);
    return tallies;
}

hp_weight hp_printed_fill_rows(struct hp_printed *printed) {
    struct tally *tallies = tally_edges(printed);
    hp_weight widest = 0;
    for (size_t f = 0; f < printed->functions.len; f++) {
        const struct tally *t = &tallies[f];
        struct hp_figures *figures = &printed->functions.at[f].figures;
        if (printed->functions.at[f].has_row)
            continue;
        hp_weight by_parts = t->in.self + t->leaving, by_edges = fmax(t->entering, t->largest);
        /* The sum of many rounded parts should not displace a figure that was printed. */
        bool parts_decide = by_parts > by_edges * 1.01 + 10 * printed->rounding || !t->called;
        *figures = t->in;
        figures->total = parts_decide ? fmax(by_parts, by_edges) : fmax(by_edges, t->in.self);
        /* Time that no caller explains shows a call from outside the profile. */
        if (!t->called || t->in.total < figures->total * 0.99 - 10 * printed->rounding)
            figures->calls = NAN;
        if (!t->called || t->in.total > t->entering)
            figures->primitive_calls = NAN;
        widest = fmax(widest, fmin(t->in.total, t->most) - figures->total);
    }
    free(tallies);
    return widest;
}
