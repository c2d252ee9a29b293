#include "analyze/callers/paths.h"

#include "analyze/bounds/edges.h"
#include "analyze/bounds/upflow.h"
#include "base/sort.h"
#include "rules/plumbing.h"

/* With this floor there are at most 200 paths, however dense the graph is. */
static const double SMALLEST = 0.005;

static int by_cost(const void *left, const void *right) {
    const struct hp_call_path *a = left, *b = right;
    int order = HP_ORDER(b->cost.value, a->cost.value);
    order = order ? order : HP_ORDER(a->functions.len, b->functions.len);
    return order ? order
                 : memcmp(a->functions.at, b->functions.at, a->functions.len * sizeof(uint32_t));
}

/* Stacks that differ only in their lines, or in plumbing, are one path. */
void hp_paths_in_stacks(const struct hp_function_set *set, struct hp_call_paths *paths) {
    const struct hp_profile *p = set->profile;
    struct step {
        uint32_t outer;
        hp_function_id function;
        hp_weight weight;
    };
    HP_VEC(struct step) steps = {0};
    HP_PUSH(steps, {0});
    enum hp_role *roles = hp_roles(p);
    struct hp_map index = {0};
    uint32_t *step_of = HP_NEW(uint32_t, p->nodes.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        bool entry = set->is_member[node->function];
        step_of[n] = step_of[node->parent];
        if (!entry && roles[node->function] == HP_DISPATCH)
            continue;
        uint32_t *id = hp_map_at(&index, hp_pair(step_of[n], node->function));
        if (*id == HP_NONE) {
            *id = (uint32_t)steps.len;
            HP_PUSH(steps, {step_of[n], node->function, 0});
        }
        step_of[n] = *id;
        steps.at[*id].weight += entry ? node->total : 0;
        n = entry ? node->end - 1 : n;
    }
    hp_weight lost = hp_lost_weight(p);
    for (uint32_t i = 1; i < steps.len; i++) {
        if (steps.at[i].weight <= set->cost.value * SMALLEST)
            continue;
        struct hp_call_path path = {.cost = hp_cost_seen(p, steps.at[i].weight, lost)};
        for (uint32_t at = i; at; at = steps.at[at].outer)
            HP_PUSH(path.functions, steps.at[at].function);
        HP_PUSH(*paths, path);
    }
    free(step_of);
    hp_map_free(&index);
    free(roles);
    free(steps.at);
}

struct branch {
    uint32_t inner; /* the branch that this one extends, or HP_NONE */
    hp_function_id function;
    struct hp_cost cost;
};

typedef HP_VEC(struct branch) branches;

/* Adds a branch for each caller. A caller must have whatever the others together cannot have. */
static bool extend(const struct hp_function_set *set, const struct hp_upflow *flow, branches *all,
                   uint32_t index) {
    const struct hp_profile *p = set->profile;
    struct branch branch = all->at[index];
    hp_weight most = hp_most_from_root(p, branch.function), flowing = 0;
    HP_EACH_CALLER (edge, p, branch.function) {
        most += edge->caller == branch.function ? 0 : hp_edge_most(p, edge);
        flowing += flow->along[edge - p->edges.at];
    }
    size_t before = all->len;
    HP_EACH_CALLER (edge, p, branch.function) {
        hp_weight time = hp_edge_most(p, edge), along = flow->along[edge - p->edges.at];
        if (along <= 0)
            continue;
        hp_weight value = branch.inner == HP_NONE ? along : branch.cost.value * along / flowing;
        hp_weight low = branch.inner == HP_NONE
                            ? hp_edge_time(p, edge) - p->rounding - set->most_beneath[edge->caller]
                            : branch.cost.low - (most - time);
        if (value > set->cost.value * SMALLEST)
            HP_PUSH(*all,
                    {index, edge->caller,
                     hp_cost_between(p, fmin(low, time), value, fmin(branch.cost.high, time))});
    }
    return all->len > before;
}

void hp_paths_in_edges(const struct hp_function_set *set, struct hp_call_paths *paths) {
    hp_ids order = hp_all_in_call_order(set->profile);
    struct hp_upflow flow = hp_upflow_new(set, NULL, &order);
    free(order.at);
    branches all = {0};
    HP_EACH (f, set->members)
        HP_PUSH(all, {HP_NONE, *f, set->cost});
    for (uint32_t i = 0; i < all.len; i++) {
        if (extend(set, &flow, &all, i) || all.at[i].inner == HP_NONE)
            continue;
        struct hp_call_path path = {.cost = hp_cost_part_of(all.at[i].cost, set->cost)};
        for (uint32_t at = i; at != HP_NONE; at = all.at[at].inner)
            path.functions.len++;
        path.functions.at = hp_new_ids(path.functions.len);
        size_t place = path.functions.len;
        for (uint32_t at = i; at != HP_NONE; at = all.at[at].inner)
            path.functions.at[--place] = all.at[at].function;
        HP_PUSH(*paths, path);
    }
    free(all.at);
    hp_upflow_free(&flow);
}

struct hp_call_paths hp_heaviest_paths(const struct hp_function_set *set) {
    struct hp_call_paths paths = {0};
    hp_evidence(set->profile)->find_paths(set, &paths);
    HP_SORT(paths, by_cost);
    return paths;
}

void hp_call_paths_free(struct hp_call_paths *paths) {
    HP_EACH (path, *paths)
        free(path->functions.at);
    free(paths->at);
}
