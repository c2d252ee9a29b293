/* Callers, read off the stacks. */
#include "analyze/callers/callers.h"

/* One entry into the set, and how far up its stack the search has come. */
struct climb {
    hp_node_id node, below;
    hp_weight weight;
};

typedef HP_VEC(struct climb) climbs;

/* Finds, for each function, the heaviest of several values. */
struct vote {
    struct hp_map index;
    HP_VEC(hp_weight) sums;
    hp_weight *best;
};

static bool leads(struct vote *v, hp_function_id f, uint32_t value, hp_weight weight) {
    uint32_t *index = hp_map_at(&v->index, hp_pair(f, value));
    if (*index == HP_NONE) {
        *index = (uint32_t)v->sums.len;
        HP_PUSH(v->sums, 0);
    }
    hp_weight sum = v->sums.at[*index] += weight;
    bool ahead = sum > v->best[f];
    v->best[f] = fmax(v->best[f], sum);
    return ahead;
}

static void vote_free(struct vote *v) {
    hp_map_free(&v->index);
    free(v->sums.at);
    free(v->best);
}

static void count_other_lines(const struct vote *lines, const uint32_t *index,
                              hp_function_costs *rows) {
    static const double LEAST_FRACTION = 0.2; /* of the heaviest */
    for (size_t i = 0; i < lines->index.cap; i++) {
        const struct hp_map_slot *slot = &lines->index.slots[i];
        hp_function_id f = (hp_function_id)(slot->key >> 32);
        if (slot->used && (uint32_t)slot->key != rows->at[index[f]].line &&
            lines->sums.at[slot->value] >= lines->best[f] * LEAST_FRACTION)
            rows->at[index[f]].other_lines++;
    }
}

static hp_function_costs tally(const struct hp_function_set *set, const struct hp_context *context,
                               const climbs *all) {
    const struct hp_profile *p = set->profile;
    hp_function_costs rows = {0};
    uint32_t *index = hp_new_ids(p->functions.len);
    struct vote lines = {.best = HP_NEW(hp_weight, p->functions.len)};
    struct vote callees = {.best = HP_NEW(hp_weight, p->functions.len)};
    HP_EACH (climb, *all) {
        const struct hp_node *node = &p->nodes.at[climb->node];
        hp_function_id f = node->function, next = p->nodes.at[climb->below].function;
        if (!hp_is_function(p, f))
            continue;
        if (index[f] == HP_NONE) {
            index[f] = (uint32_t)rows.len;
            HP_PUSH(rows, hp_function_cost(f, (struct hp_cost){0}));
        }
        struct hp_function_cost *row = &rows.at[index[f]];
        uint32_t line = p->frames.at[node->frame].line;
        row->cost.value += climb->weight;
        row->line = leads(&lines, f, line, climb->weight) ? line : row->line;
        row->next = leads(&callees, f, next, climb->weight) ? next : row->next;
    }
    count_other_lines(&lines, index, &rows);
    HP_EACH (row, rows)
        row->cost = hp_cost_part_of(hp_cost_seen(p, row->cost.value, context->lost), set->cost);
    hp_sort_function_costs(&rows);
    vote_free(&callees);
    vote_free(&lines);
    free(index);
    return rows;
}

static void step_to_caller(const struct hp_profile *p, const struct hp_context *context,
                           struct climb *climb) {
    climb->below = climb->node;
    do
        climb->node = p->nodes.at[climb->node].parent;
    while (climb->node != HP_ROOT &&
           context->roles[p->nodes.at[climb->node].function] == HP_DISPATCH);
}

/* For each node, the climb that ends at the nearest function of the user's at or above it. */
static struct climb *nearest_users(const struct hp_profile *p, const bool *stops) {
    struct climb *nearest = HP_NEW(struct climb, p->nodes.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        if (stops[node->function])
            nearest[n] = (struct climb){.node = n, .below = n};
        else if (hp_kind_of(p, node->function) != HP_GAP)
            nearest[n] = nearest[node->parent];
        if (nearest[n].node == node->parent && nearest[n].below == node->parent)
            nearest[n].below = n;
    }
    return nearest;
}

static void find_origins(const struct hp_function_set *set, const struct hp_context *context,
                         const climbs *direct, struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    bool *stops = hp_possible_origins(set, context);
    struct climb *nearest = nearest_users(p, stops);
    climbs origins = {0};
    HP_EACH (caller, *direct) {
        struct climb origin = *caller;
        if (caller->node != HP_ROOT && !stops[p->nodes.at[caller->node].function]) {
            origin = nearest[caller->node];
            origin.weight = caller->weight;
        }
        HP_PUSH(origins, origin);
    }
    callers->origins = tally(set, context, &origins);
    free(origins.at);
    free(nearest);
    free(stops);
}

/* Follows the heaviest caller outwards, keeping only the stacks that go that way. */
static void find_path(const struct hp_function_set *set, const struct hp_context *context,
                      climbs *stacks, struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    while (callers->path.len < HP_LONGEST_PATH) {
        hp_function_costs above = tally(set, context, stacks);
        bool goes_on = above.len && context->roles[above.at[0].function] == HP_WORK &&
                       above.at[0].cost.value >= callers->blame.at[0].cost.value * HP_PATH_FRACTION;
        if (goes_on)
            HP_PUSH(callers->path, above.at[0]);
        free(above.at);
        if (!goes_on)
            return;
        hp_function_id f = callers->path.at[callers->path.len - 1].function;
        size_t kept = 0;
        HP_EACH (climb, *stacks) {
            if (p->nodes.at[climb->node].function != f)
                continue;
            while (p->nodes.at[climb->node].function == f)
                step_to_caller(p, context, climb);
            stacks->at[kept++] = *climb;
        }
        stacks->len = kept;
    }
}

void hp_callers_in_stacks(const struct hp_function_set *set, const struct hp_context *context,
                          struct hp_callers *callers) {
    const struct hp_profile *p = set->profile;
    climbs direct = {0};
    HP_EACH (entry, set->entries) {
        struct climb climb = {.node = *entry, .weight = p->nodes.at[*entry].total};
        step_to_caller(p, context, &climb);
        HP_PUSH(direct, climb);
    }
    callers->blame = tally(set, context, &direct);
    find_origins(set, context, &direct, callers);
    if (callers->blame.len)
        find_path(set, context, &direct, callers);
    free(direct.at);
}
