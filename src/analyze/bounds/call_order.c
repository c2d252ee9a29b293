#include "analyze/bounds/call_order.h"

hp_ids hp_call_order(const struct hp_profile *p, const hp_ids *starts, const bool *closed) {
    uint32_t *next_edge = hp_new_ids(p->functions.len);
    hp_ids order = {0}, path = {0};
    HP_EACH (start, *starts) {
        if (next_edge[*start] != HP_NONE)
            continue;
        next_edge[*start] = p->first_out[*start];
        HP_PUSH(path, *start);
        while (path.len) {
            hp_function_id f = path.at[path.len - 1];
            if (next_edge[f] == p->first_out[f + 1]) {
                HP_PUSH(order, f);
                path.len--;
                continue;
            }
            hp_function_id callee = p->edges.at[next_edge[f]++].callee;
            if (next_edge[callee] == HP_NONE && !(closed && closed[callee])) {
                next_edge[callee] = p->first_out[callee];
                HP_PUSH(path, callee);
            }
        }
    }
    for (size_t i = 0; i < order.len / 2; i++) {
        hp_function_id swapped = order.at[i];
        order.at[i] = order.at[order.len - 1 - i];
        order.at[order.len - 1 - i] = swapped;
    }
    free(path.at);
    free(next_edge);
    return order;
}

/* Kosaraju's second pass: in call order, whatever is left that can reach a function is in a cycle
 * with it. */
struct hp_cycles hp_find_cycles(const struct hp_profile *p, const hp_ids *order,
                                const bool *closed) {
    const uint32_t waiting = HP_NONE - 1;
    struct hp_cycles cycles = {.cycle_of = hp_new_ids(p->functions.len)};
    HP_EACH (f, *order)
        cycles.cycle_of[*f] = closed[*f] ? HP_NONE : waiting;
    hp_ids found = {0};
    uint32_t *starts = HP_NEW(uint32_t, order->len + 2), count = 0;
    HP_EACH (first, *order) {
        if (cycles.cycle_of[*first] != waiting)
            continue;
        cycles.cycle_of[*first] = count;
        found.len = 0;
        HP_PUSH(found, *first);
        for (size_t i = 0; i < found.len; i++) {
            HP_EACH_CALLER (edge, p, found.at[i]) {
                if (cycles.cycle_of[edge->caller] == waiting) {
                    cycles.cycle_of[edge->caller] = count;
                    HP_PUSH(found, edge->caller);
                }
            }
        }
        starts[count + 2] = starts[count + 1] + (uint32_t)found.len;
        count++;
    }
    cycles.functions = hp_new_ids(order->len);
    HP_EACH (f, *order)
        if (!closed[*f])
            cycles.functions[starts[cycles.cycle_of[*f] + 1]++] = *f;
    cycles.starts = starts;
    cycles.count = count;
    free(found.at);
    return cycles;
}

void hp_cycles_free(struct hp_cycles *cycles) {
    free(cycles->functions);
    free(cycles->starts);
    free(cycles->cycle_of);
}
