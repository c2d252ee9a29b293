#include "analyze/bounds/cost.h"

#include "analyze/bounds/edges.h"

const char *hp_certainty_name(enum hp_certainty certainty) {
    static const char *const names[] = {"exact", "bounded", "at-least", "estimate"};
    return names[certainty];
}

static double clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

struct hp_cost hp_cost_between(const struct hp_profile *p, hp_weight low, hp_weight value,
                               hp_weight high) {
    struct hp_cost cost = {.low = clamp(low, 0, p->total)};
    cost.high = clamp(high, cost.low, p->total);
    cost.value = clamp(value, cost.low, cost.high);
    if (p->traits & (HP_ESTIMATED | HP_THREADS_MIXED))
        cost.certainty = HP_ESTIMATE;
    else if (cost.high - cost.low > p->total * 1e-7) /* more than rounding to nanoseconds */
        cost.certainty = p->measure.evidence == HP_EDGES ? HP_BOUNDED : HP_AT_LEAST;
    return cost;
}

struct hp_cost hp_cost_seen(const struct hp_profile *p, hp_weight seen, hp_weight lost) {
    return hp_cost_between(p, seen, seen, p->measure.evidence == HP_FLAT ? p->total : seen + lost);
}

struct hp_cost hp_cost_part_of(struct hp_cost part, struct hp_cost whole) {
    if (whole.certainty == HP_ESTIMATE)
        part = (struct hp_cost){part.value, fmax(part.low - (whole.high - whole.low), 0),
                                whole.high, HP_ESTIMATE};
    part.high = fmin(part.high, whole.high);
    part.low = fmin(part.low, part.high);
    part.value = clamp(fmin(part.value, whole.value), part.low, part.high);
    return part;
}

static bool is_gap(const struct hp_profile *p, hp_node_id n) {
    return hp_kind_of(p, p->nodes.at[n].function) == HP_GAP;
}

hp_weight hp_lost_weight(const struct hp_profile *p) {
    hp_weight lost = 0;
    for (hp_node_id n = 1; n < p->nodes.len; n = is_gap(p, n) ? p->nodes.at[n].end : n + 1)
        lost += is_gap(p, n) ? p->nodes.at[n].total : 0;
    return lost;
}

static void find_entries(const struct hp_profile *p, const bool *is_member, hp_node_id start,
                         hp_node_id end, hp_ids *entries) {
    for (hp_node_id n = start; n < end; n++) {
        if (is_member[p->nodes.at[n].function]) {
            HP_PUSH(*entries, n);
            n = p->nodes.at[n].end - 1;
        }
    }
}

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
        } else if (n >= gap_end && is_gap(p, n)) {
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
static struct hp_cost cost_in_rows(const struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    hp_weight *costs = hp_cost_by_command(set), low = costs[0];
    for (size_t i = 0; i < p->rows.len; i++)
        if (p->rows.at[i].command && (!i || p->rows.at[i].command != p->rows.at[i - 1].command))
            low += costs[p->rows.at[i].command];
    free(costs);
    return hp_cost_seen(p, low, 0);
}

struct hp_function_set hp_set_new(const struct hp_profile *p, const hp_ids *functions) {
    struct hp_function_set set = {.profile = p, .is_member = HP_NEW(bool, p->functions.len)};

    HP_EACH (f, *functions) {
        if (!set.is_member[*f])
            HP_PUSH(set.members, *f);
        set.is_member[*f] = true;
    }
    find_entries(p, set.is_member, 1, (hp_node_id)p->nodes.len, &set.entries);
    if (p->measure.evidence == HP_EDGES)
        hp_bound_by_edges(&set);
    else if (p->measure.evidence == HP_STACKS)
        set.cost = cost_in_stacks(p, &set.entries);
    else
        set.cost = cost_in_rows(&set);

    return set;
}

void hp_set_free(struct hp_function_set *set) {
    free(set->members.at);
    free(set->is_member);
    free(set->entries.at);
    free(set->most_beneath);
    free(set->most_outside);
    free(set->fraction_beneath);
}

struct hp_cost hp_cost_of(const struct hp_profile *p, const hp_ids *functions) {
    if (!functions->len)
        return hp_cost_seen(p, 0, 0);
    struct hp_function_set set = hp_set_new(p, functions);
    hp_set_free(&set);
    return set.cost;
}

struct hp_cost hp_set_within(const struct hp_function_set *outer,
                             const struct hp_function_set *inner) {
    const struct hp_profile *p = outer->profile;
    hp_ids shared = {0}, entries = {0};
    HP_EACH (f, inner->members)
        if (outer->is_member[*f])
            HP_PUSH(shared, *f);
    struct hp_cost cost = inner->cost;
    if (shared.len < inner->members.len && p->measure.evidence == HP_EDGES) {
        cost = hp_edge_cost_within(outer, inner);
    } else if (shared.len < inner->members.len) {
        HP_EACH (entry, outer->entries)
            find_entries(p, inner->is_member, *entry, p->nodes.at[*entry].end, &entries);
        cost = cost_in_stacks(p, &entries);
        if (p->measure.evidence == HP_FLAT)
            cost = hp_cost_seen(p, fmax(cost.low, hp_cost_of(p, &shared).low), 0);
    }
    free(entries.at);
    free(shared.at);
    return hp_cost_part_of(hp_cost_part_of(cost, inner->cost), outer->cost);
}

struct hp_cost hp_cost_within(const struct hp_function_set *outer, const hp_ids *functions) {
    if (!functions->len)
        return hp_cost_seen(outer->profile, 0, 0);
    struct hp_function_set inner = hp_set_new(outer->profile, functions);
    struct hp_cost cost = hp_set_within(outer, &inner);
    hp_set_free(&inner);
    return cost;
}
