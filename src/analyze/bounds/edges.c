#include "analyze/bounds/edges.h"

#include "analyze/bounds/call_order.h"
#include "rules/plumbing.h"

/* Every sweep leaves true bounds, so stopping early only leaves them wider. */
enum { MAX_SWEEPS = 40 };
static const double SETTLED = 1e-5; /* of the total */

static inline double least(double a, double b) {
    return a < b ? a : b;
}

hp_weight hp_most_from_root(const struct hp_profile *p, hp_function_id f) {
    const struct hp_function *function = &p->functions.at[f];
    double calls = 0;
    hp_weight time = 0;
    HP_EACH_CALLER (edge, p, f) {
        if (hp_is_false_edge(p, edge))
            continue;
        calls += edge->calls;
        time += edge->caller == f ? 0 : edge->total - p->rounding;
    }
    if (calls >= function->calls && calls > 0)
        return 0;
    /* Calls that recurse overlap, so their time cannot be subtracted. */
    return hp_function_most(p, f) -
           (hp_recurses(p, f) ? 0 : least(fmax(time, 0), hp_function_most(p, f)));
}

hp_weight hp_likely_from_root(const struct hp_profile *p, hp_function_id f) {
    hp_weight left = p->functions.at[f].total;
    HP_EACH_CALLER (edge, p, f)
        left -= edge->caller == f ? 0 : hp_edge_most(p, edge);
    return left > 0 && hp_most_from_root(p, f) > 0 ? left : 0;
}

/* Updates one function from its callers, and returns how much time that moved. */
static hp_weight settle(struct hp_function_set *set, hp_function_id f, hp_weight from_root) {
    const struct hp_profile *p = set->profile;
    hp_weight beneath = 0, outside = from_root, likely = 0, all = 0;
    HP_EACH_CALLER (edge, p, f) {
        /* The outermost call of a function is never one from itself. */
        if (edge->caller == f)
            continue;
        hp_weight time = hp_edge_most(p, edge);
        beneath += least(time, set->most_beneath[edge->caller]);
        outside += least(time, set->most_outside[edge->caller]);
        likely += time * set->fraction_beneath[edge->caller];
        all += time;
    }
    hp_weight most = hp_function_most(p, f);
    beneath = least(beneath, set->most_beneath[f]);
    outside = least(outside, set->most_outside[f]);
    all = from_root > 0 && all < most ? most : all;
    double fraction = all > 0 ? likely / all : 0;
    if (most > 0 && fraction * most < most - outside)
        fraction = 1 - outside / most;
    if (most > 0)
        fraction = least(fraction, beneath / most);
    hp_weight moved = set->most_beneath[f] - beneath + set->most_outside[f] - outside +
                      fabs(fraction - set->fraction_beneath[f]) * most;
    set->most_beneath[f] = beneath;
    set->most_outside[f] = outside;
    set->fraction_beneath[f] = fraction;
    return moved;
}

/* Functions on a cycle would keep one another's bounds up. But whenever one of them runs, some
 * edge into the cycle is on the stack too. */
static void cap_cycle(struct hp_function_set *set, const struct hp_cycles *cycles, uint32_t cycle,
                      const hp_weight *from_root) {
    const struct hp_profile *p = set->profile;
    hp_weight beneath = 0, outside = 0, likely = 0, all = 0;
    for (uint32_t i = cycles->starts[cycle]; i < cycles->starts[cycle + 1]; i++) {
        outside += from_root[i];
        all += hp_likely_from_root(p, cycles->functions[i]);
        HP_EACH_CALLER (edge, p, cycles->functions[i]) {
            if (cycles->cycle_of[edge->caller] == cycle)
                continue;
            beneath += least(hp_edge_most(p, edge), set->most_beneath[edge->caller]);
            outside += least(hp_edge_most(p, edge), set->most_outside[edge->caller]);
            likely += hp_edge_time(p, edge) * set->fraction_beneath[edge->caller];
            all += hp_edge_time(p, edge);
        }
    }
    for (uint32_t i = cycles->starts[cycle]; i < cycles->starts[cycle + 1]; i++) {
        hp_function_id f = cycles->functions[i];
        set->most_beneath[f] = least(set->most_beneath[f], beneath);
        set->most_outside[f] = least(set->most_outside[f], outside);
        set->fraction_beneath[f] = all > 0 ? likely / all : 0;
    }
}

/* Most functions of a large cycle are too cheap to move their callees, so a function is looked at
 * again only when a caller has moved. */
static void settle_cycle(struct hp_function_set *set, const struct hp_cycles *cycles,
                         uint32_t cycle, const hp_weight *from_root, bool *settled) {
    const struct hp_profile *p = set->profile;
    uint32_t start = cycles->starts[cycle], end = cycles->starts[cycle + 1];
    bool moving = true;
    for (int left = end - start > 1 ? MAX_SWEEPS : 1; left && moving; left--) {
        moving = false;
        for (uint32_t i = start; i < end; i++) {
            hp_function_id f = cycles->functions[i];
            if (settled[f])
                continue;
            settled[f] = true;
            if (settle(set, f, from_root[i]) <= p->total * SETTLED || end - start == 1)
                continue;
            moving = true;
            HP_EACH_CALLEE (edge, p, f)
                settled[edge->callee] = edge->callee == f;
        }
    }
}

/* exec runs both the script and every imported module, so edges alone cannot tell them apart.
 * But a script contains its imports, so a body that took less than all imports is a module's. */
static void place_imported_bodies(struct hp_function_set *set, const hp_ids *beneath) {
    const struct hp_profile *p = set->profile;
    hp_weight importing = 0;
    HP_EACH (f, set->members)
        if (hp_str_is(hp_name_of(p, *f), "_find_and_load"))
            importing = fmax(importing, p->functions.at[*f].total);
    if (importing <= 0)
        return;
    /* runpy imports a module's packages before it runs it, so there the script can be lighter.
     * It is then told by its time, which is runpy's. */
    hp_weight script = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_str_is(hp_name_of(p, f), "_run_code"))
            script = p->functions.at[f].calls == 1 && script == 0 ? p->functions.at[f].total : NAN;
    HP_EACH (f, *beneath) {
        struct hp_str file = hp_file_of(p, *f);
        const struct hp_function *body = &p->functions.at[*f];
        if (!hp_is_module(p, *f) || !hp_str_ends(file, ".py") || hp_str_has(file, "ipykernel_"))
            continue;
        bool may_be_script = script != 0 && !(body->total < script * 0.9 || body->total > script);
        if (body->total > importing && body->calls == 1)
            set->most_beneath[*f] = 0;
        else if (body->total <= importing && (!may_be_script || hp_str_ends(file, "__init__.py")))
            set->most_outside[*f] = 0;
    }
}

static void bound_functions(struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    set->most_beneath = HP_NEW(hp_weight, p->functions.len);
    set->most_outside = HP_NEW(hp_weight, p->functions.len);
    set->fraction_beneath = HP_NEW(double, p->functions.len);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        set->most_outside[f] = set->is_member[f] ? 0 : hp_function_most(p, f);
    hp_ids order = hp_call_order(p, &set->members, set->is_member);
    HP_EACH (f, order) {
        set->most_beneath[*f] = set->is_member[*f] ? INFINITY : hp_function_most(p, *f);
        set->fraction_beneath[*f] = set->is_member[*f];
    }

    place_imported_bodies(set, &order);

    struct hp_cycles cycles = hp_find_cycles(p, &order, set->is_member);
    hp_weight *from_root = HP_NEW(hp_weight, order.len);
    bool *settled = HP_NEW(bool, p->functions.len);
    for (uint32_t cycle = 0; cycle < cycles.count; cycle++) {
        uint32_t start = cycles.starts[cycle], end = cycles.starts[cycle + 1];
        for (uint32_t i = start; i < end; i++)
            from_root[i] = hp_most_from_root(p, cycles.functions[i]);
        if (end - start > 1)
            cap_cycle(set, &cycles, cycle, from_root);
        settle_cycle(set, &cycles, cycle, from_root, settled);
    }
    free(settled);
    free(from_root);
    hp_cycles_free(&cycles);
    free(order.at);
}

/* An edge's time while no member is above its caller. */
static struct hp_cost outermost(const struct hp_function_set *set, const struct hp_edge *edge) {
    hp_function_id caller = edge->caller;
    return (struct hp_cost){
        .low = fmax(hp_edge_time(set->profile, edge) - set->profile->rounding -
                        set->most_beneath[caller],
                    0),
        .value = hp_edge_time(set->profile, edge) * (1 - set->fraction_beneath[caller]),
        .high = least(hp_edge_most(set->profile, edge), set->most_outside[caller]),
    };
}

static void add(struct hp_cost *sum, struct hp_cost more) {
    sum->low += more.low;
    sum->value += more.value;
    sum->high += more.high;
}

struct hp_cost hp_entry_cost(const struct hp_function_set *set, hp_function_id caller) {
    struct hp_cost sum = {0};
    HP_EACH_CALLEE (edge, set->profile, caller)
        if (set->is_member[edge->callee])
            add(&sum, outermost(set, edge));
    sum.high = least(sum.high, set->most_outside[caller]);
    return sum;
}

/* The time during which `f` is the outermost member on the stack. */
static struct hp_cost entered_at(const struct hp_function_set *set, hp_function_id f) {
    const struct hp_profile *p = set->profile;
    struct hp_cost sum = {0};
    HP_EACH_CALLER (edge, p, f)
        if (!set->is_member[edge->caller])
            add(&sum, outermost(set, edge));
    sum.value += hp_likely_from_root(p, f);
    sum.high += hp_most_from_root(p, f);
    sum.high = least(sum.high, hp_function_most(p, f));
    sum.value = least(sum.value, sum.high);
    return sum;
}

/* Own times stay sound when inclusive ones do not, and they cannot add up past the total. */
static hp_weight own_time_beneath(const struct hp_function_set *set) {
    hp_weight sum = 0;
    for (hp_function_id f = 0; f < set->profile->functions.len; f++)
        sum += fmax(set->profile->functions.at[f].self, 0) * set->fraction_beneath[f];
    return sum;
}

void hp_measure_edges(struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    bound_functions(set);
    struct hp_cost sum = {0};
    hp_weight own = 0, largest = 0;
    bool scaled = false;
    HP_EACH (f, set->members) {
        struct hp_cost entered = entered_at(set, *f);
        scaled = scaled || (p->functions.at[*f].scaled && entered.value > 0);
        add(&sum, entered);
        own += fmax(p->functions.at[*f].self - p->rounding, 0);
        largest = fmax(largest, p->functions.at[*f].total - p->rounding);
    }
    hp_weight low = fmax(sum.low, fmax(own, largest));
    set->inconsistent = low > least(sum.high, p->total) + p->total * HP_EDGE_TOLERANCE;
    if (set->inconsistent || (p->traits & HP_THREADS_MIXED)) {
        set->cost = hp_cost_between(p, own, own_time_beneath(set), p->total);
        set->cost.certainty = HP_ESTIMATE;
    } else {
        set->cost = hp_cost_between(p, low, sum.value, sum.high);
        set->cost.certainty = scaled ? HP_ESTIMATE : set->cost.certainty;
    }
}

struct hp_cost hp_called_by_several_in_edges(const struct hp_profile *p, hp_function_id f,
                                             hp_weight sum, hp_weight largest, hp_weight lost) {
    (void)lost;
    bool overlaps = hp_recurses(p, f);
    return hp_cost_between(p, overlaps ? largest : sum, sum, sum);
}

struct hp_cost hp_within_edges(const struct hp_function_set *outer,
                               const struct hp_function_set *inner, const hp_ids *shared) {
    (void)shared;
    const struct hp_profile *p = outer->profile;
    struct hp_cost sum = {0};
    hp_weight largest = 0;
    HP_EACH (f, inner->members) {
        largest = fmax(largest, p->functions.at[*f].total - p->rounding - outer->most_outside[*f]);
        sum.high += least(hp_function_most(p, *f), outer->most_beneath[*f]);
        HP_EACH_CALLER (edge, p, *f) {
            if (inner->is_member[edge->caller])
                continue;
            hp_function_id judge = outer->is_member[*f] ? *f : edge->caller;
            struct hp_cost entry = outermost(inner, edge);
            sum.low += fmax(entry.low - outer->most_outside[judge], 0);
            sum.value += entry.value * outer->fraction_beneath[judge];
        }
    }
    return hp_cost_between(p, fmax(sum.low, largest), sum.value, sum.high);
}
