#include "analyze/bounds/cost.h"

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
        cost.certainty = hp_evidence(p)->has_timed_edges ? HP_BOUNDED : HP_AT_LEAST;
    return cost;
}

struct hp_cost hp_cost_seen(const struct hp_profile *p, hp_weight seen, hp_weight lost) {
    return hp_cost_between(p, seen, seen, hp_evidence(p)->shows_all ? seen + lost : p->total);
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

hp_weight hp_lost_weight(const struct hp_profile *p) {
    hp_weight lost = 0;
    for (hp_node_id n = 1; n < p->nodes.len; n = hp_is_gap(p, n) ? p->nodes.at[n].end : n + 1)
        lost += hp_is_gap(p, n) ? p->nodes.at[n].total : 0;
    return lost;
}

void hp_find_entries(const struct hp_profile *p, const bool *is_member, hp_node_id start,
                     hp_node_id end, hp_ids *entries) {
    for (hp_node_id n = start; n < end; n++) {
        if (is_member[p->nodes.at[n].function]) {
            HP_PUSH(*entries, n);
            n = p->nodes.at[n].end - 1;
        }
    }
}

struct hp_function_set hp_set_new(const struct hp_profile *p, const hp_ids *functions) {
    struct hp_function_set set = {.profile = p, .is_member = HP_NEW(bool, p->functions.len)};

    HP_EACH (f, *functions) {
        if (!set.is_member[*f])
            HP_PUSH(set.members, *f);
        set.is_member[*f] = true;
    }
    hp_find_entries(p, set.is_member, 1, (hp_node_id)p->nodes.len, &set.entries);
    hp_evidence(p)->measure(&set);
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
    hp_ids shared = {0};
    HP_EACH (f, inner->members)
        if (outer->is_member[*f])
            HP_PUSH(shared, *f);
    struct hp_cost cost = shared.len < inner->members.len
                              ? hp_evidence(p)->within(outer, inner, &shared)
                              : inner->cost;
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
