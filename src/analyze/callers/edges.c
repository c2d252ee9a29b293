/* Callers, bounded and estimated from edges. analyze/bounds/README.md gives the reasoning. */
#include "analyze/bounds/edges.h"
#include "analyze/bounds/upflow.h"
#include "analyze/callers/callers.h"

enum { REACH_SWEEPS = 6 };

/* The rows, and whatever came from no listed caller, share the set's cost between them.
 * So each has at least what the others cannot have, and at most what they must leave. */
static void reconcile(hp_function_costs *rows, const struct hp_function_set *set,
                      hp_weight unlisted) {
    struct hp_cost sum = {.high = unlisted}, whole = set->cost;
    HP_EACH (row, *rows) {
        sum.low += row->cost.low;
        sum.value += row->cost.value;
        sum.high += row->cost.high;
    }
    double scale = sum.value > whole.value ? whole.value / sum.value : 1;
    HP_EACH (row, *rows) {
        struct hp_cost own = row->cost;
        hp_weight low = fmin(fmax(own.low, whole.low - (sum.high - own.high)), own.high);
        hp_weight high = fmin(own.high, whole.high - (sum.low - own.low));
        row->cost =
            hp_cost_part_of(hp_cost_between(set->profile, low, own.value * scale, high), whole);
    }
    hp_sort_function_costs(rows);
}

static hp_weight entered_from_root(const struct hp_function_set *set) {
    hp_weight sum = 0;
    HP_EACH (f, set->members)
        sum += hp_most_from_root(set->profile, *f);
    return sum;
}

/* A row for each function that calls a member, with its calls and its heaviest callee. */
static hp_function_costs direct_callers(const struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    hp_function_costs direct = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        struct hp_function_cost row = hp_function_cost(f, (struct hp_cost){0});
        hp_weight heaviest = 0;
        row.calls = 0;
        HP_EACH_CALLEE (edge, p, f) {
            if (set->is_member[f] || !set->is_member[edge->callee])
                continue;
            row.calls += edge->calls;
            if (row.next == HP_NONE || edge->total > heaviest) {
                row.next = edge->callee;
                heaviest = edge->total;
            }
        }
        if (row.next != HP_NONE)
            HP_PUSH(direct, row);
    }
    return direct;
}

static void find_blame(const struct hp_function_set *set, struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    hp_function_costs direct = direct_callers(set);
    HP_EACH (caller, direct) {
        caller->cost = hp_entry_cost(set, caller->function);
        /* Across threads, a lock that one waits for seems to call whatever another runs. */
        bool false_edge =
            (p->traits & HP_THREADS_MIXED) && hp_kind_of(p, caller->function) == HP_BUILTIN;
        if (caller->cost.high > 0 && !false_edge)
            HP_PUSH(callers->blame, *caller);
    }
    free(direct.at);
    reconcile(&callers->blame, set, entered_from_root(set));
}

/* By function: the most time in which it leads to the set with no stop in between. */
static hp_weight *bound_reach(const struct hp_function_set *set, const bool *stops,
                              const hp_ids *order) {
    const struct hp_profile *p = set->profile;
    hp_weight *reach = HP_NEW(hp_weight, p->functions.len);
    hp_ids found = {0};
    HP_EACH (f, set->members) {
        reach[*f] = INFINITY;
        HP_PUSH(found, *f);
    }
    for (size_t i = 0; i < found.len; i++) {
        if (stops[found.at[i]])
            continue;
        HP_EACH_CALLER (edge, p, found.at[i]) {
            if (reach[edge->caller] == 0 && set->most_outside[edge->caller] > 0) {
                reach[edge->caller] = set->most_outside[edge->caller];
                HP_PUSH(found, edge->caller);
            }
        }
    }
    free(found.at);
    for (int sweep = 0; sweep < REACH_SWEEPS; sweep++) {
        for (size_t i = order->len; i-- > 0;) {
            hp_function_id f = order->at[i];
            if (reach[f] == 0 || set->is_member[f])
                continue;
            hp_weight sum = 0;
            HP_EACH_CALLEE (edge, p, f)
                if (edge->callee != f && !stops[edge->callee])
                    sum += fmin(hp_edge_most(p, edge), reach[edge->callee]);
            reach[f] = fmin(reach[f], sum);
        }
    }
    return reach;
}

static hp_function_id heaviest_way(const struct hp_profile *p, const struct hp_upflow *flow,
                                   hp_function_id f) {
    const struct hp_edge *best = NULL;
    HP_EACH_CALLEE (edge, p, f)
        if (!best || flow->along[edge - p->edges.at] > flow->along[best - p->edges.at])
            best = edge;
    return best ? best->callee : HP_NONE;
}

static void find_origins(const struct hp_function_set *set, const struct hp_context *context,
                         struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    bool *stops = hp_possible_origins(set, context);
    struct hp_upflow flow = hp_upflow_new(set, stops, &context->order);
    hp_weight *reach = bound_reach(set, stops, &context->order);
    hp_weight unlisted = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (reach[f] > 0 && stops[f]) {
            struct hp_cost cost = {flow.through[f], hp_entry_cost(set, f).low, reach[f],
                                   HP_BOUNDED};
            struct hp_function_cost origin = hp_function_cost(f, cost);
            origin.next = heaviest_way(p, &flow, f);
            HP_PUSH(callers->origins, origin);
        } else if (reach[f] > 0) {
            unlisted += fmin(reach[f], hp_most_from_root(p, f));
        }
    }
    reconcile(&callers->origins, set, unlisted);
    free(reach);
    hp_upflow_free(&flow);
    free(stops);
}

static bool is_on_path(const hp_function_costs *path, hp_function_id f) {
    HP_EACH (step, *path)
        if (step->function == f)
            return true;
    return false;
}

/* The heaviest caller must have whatever all other callers together cannot have. */
static void find_path(const struct hp_function_set *set, struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    struct hp_function_cost step = callers->blame.at[0];
    hp_weight needed = step.cost.value * HP_PATH_FRACTION;
    while (step.cost.low > needed && callers->path.len < HP_LONGEST_PATH) {
        HP_PUSH(callers->path, step);
        const struct hp_edge *best = NULL;
        hp_weight all = hp_most_from_root(p, step.function), heaviest = 0;
        HP_EACH_CALLER (edge, p, step.function) {
            hp_weight time = fmin(hp_edge_most(p, edge), set->most_outside[edge->caller]);
            all += edge->caller == step.function ? 0 : time;
            if (time > heaviest && !is_on_path(&callers->path, edge->caller)) {
                best = edge;
                heaviest = time;
            }
        }
        if (!best)
            return;
        struct hp_cost below = step.cost;
        step = hp_function_cost(best->caller,
                                hp_cost_between(p, fmin(below.low - (all - heaviest), heaviest),
                                                below.value * heaviest / all,
                                                fmin(below.high, heaviest)));
        step.next = best->callee;
        step.calls = best->calls;
    }
}

void hp_callers_in_edges(const struct hp_function_set *set, const struct hp_context *context,
                         struct hp_callers *callers) {
    find_blame(set, callers);
    if (!callers->blame.len)
        return;
    find_origins(set, context, callers);
    find_path(set, callers);
}

static void blame_by_counts(const struct hp_function_set *set, struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    callers->blame = direct_callers(set);
    bool alone = callers->blame.len == 1 && !(p->traits & HP_PARTIAL);
    HP_EACH (f, set->members)
        alone = alone && p->first_in[*f] < p->first_in[*f + 1];
    HP_EACH (caller, callers->blame)
        caller->cost = alone ? set->cost : hp_cost_seen(p, 0, 0);
    hp_sort_function_costs(&callers->blame);
}

void hp_callers_in_rows(const struct hp_function_set *set, const struct hp_context *context,
                        struct hp_callers *callers) {
    if (set->profile->nodes.len > 1)
        hp_callers_in_stacks(set, context, callers);
    else
        blame_by_counts(set, callers);
}
