#include "analyze/bounds/stacks.h"

static struct hp_cost cost_in_stacks(const struct hp_profile *p, const hp_ids *entries) {
    hp_weight seen = 0, lost = 0;
    hp_node_id gap_end = 0;
    size_t next = 0;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        if (next < entries->len && entries->at[next] == n) {
            next++;
            seen += node->total;
            lost -= n < gap_end ? node->total : 0;
            n = node->end - 1;
        } else if (n >= gap_end && hp_is_gap(p, n)) {
            gap_end = node->end;
            lost += node->total;
        }
    }
    return hp_cost_seen(p, seen, lost);
}

/* Sums the entries by command, which is the group at the outer end of their stacks. */
static hp_weight *trees_by_command(const struct hp_profile *p, const hp_ids *entries) {
    hp_weight *sums = HP_NEW(hp_weight, p->strings.strings.len);
    hp_node_id top = 1;
    HP_EACH (entry, *entries) {
        while (p->nodes.at[top].end <= *entry)
            top = p->nodes.at[top].end;
        const struct hp_function_key *key = &p->functions.at[p->nodes.at[top].function].key;
        sums[key->kind == HP_GROUP ? key->name : 0] += p->nodes.at[*entry].total;
    }
    return sums;
}

hp_weight *hp_cost_by_command(const struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    hp_weight *costs = trees_by_command(p, &set->entries);
    for (size_t i = 0; i < p->rows.len;) {
        hp_string_id command = p->rows.at[i].command;
        hp_weight own = 0;
        for (; i < p->rows.len && p->rows.at[i].command == command; i++) {
            const struct hp_row *row = &p->rows.at[i];
            if (set->is_member[p->frames.at[row->frame].function]) {
                costs[command] = fmax(costs[command], row->total);
                own += fmax(row->self, 0);
            }
        }
        costs[command] = fmax(costs[command], own);
    }
    return costs;
}

/* Commands never share a sample, so their bounds add up. Within one, rows may overlap. */
void hp_measure_rows(struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    hp_weight *costs = hp_cost_by_command(set), low = costs[0];
    for (size_t i = 0; i < p->rows.len; i++)
        if (p->rows.at[i].command && (!i || p->rows.at[i].command != p->rows.at[i - 1].command))
            low += costs[p->rows.at[i].command];
    free(costs);
    set->cost = hp_cost_seen(p, low, 0);
}

void hp_measure_stacks(struct hp_function_set *set) {
    set->cost = cost_in_stacks(set->profile, &set->entries);
}

struct hp_cost hp_within_stacks(const struct hp_function_set *outer,
                                const struct hp_function_set *inner, const hp_ids *shared) {
    (void)shared;
    const struct hp_profile *p = outer->profile;
    hp_ids entries = {0};
    HP_EACH (entry, outer->entries)
        hp_find_entries(p, inner->is_member, *entry, p->nodes.at[*entry].end, &entries);
    struct hp_cost cost = cost_in_stacks(p, &entries);
    free(entries.at);
    return cost;
}

struct hp_cost hp_within_rows(const struct hp_function_set *outer,
                              const struct hp_function_set *inner, const hp_ids *shared) {
    hp_weight in_trees = hp_within_stacks(outer, inner, shared).low;
    return hp_cost_seen(outer->profile, fmax(in_trees, hp_cost_of(outer->profile, shared).low), 0);
}

struct hp_cost hp_called_by_several_in_stacks(const struct hp_profile *p, hp_function_id f,
                                              hp_weight sum, hp_weight largest, hp_weight lost) {
    (void)f;
    return hp_cost_seen(p, largest, sum - largest + lost);
}
