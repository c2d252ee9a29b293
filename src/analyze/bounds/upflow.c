#include "analyze/bounds/upflow.h"

#include "analyze/bounds/call_order.h"
#include "analyze/bounds/edges.h"

/* A shared decorator makes a cycle of calls that are not recursive, and the nearest stop may lie
 * on it. So the flow may circle this often before it is made to leave. */
enum { CIRCLING_SWEEPS = 8 };
static const double CRUMB = 1e-4;

struct flowing {
    const struct hp_function_set *set;
    struct hp_upflow flow;
    hp_weight *waiting; /* by function */
    uint32_t *position; /* in the order */
};

static void send(struct flowing *s, const struct hp_edge *edge, hp_weight amount) {
    s->flow.along[edge - s->set->profile->edges.at] += amount;
    s->flow.through[edge->caller] += amount;
    s->waiting[edge->caller] += amount;
}

static hp_weight pull_of(const struct flowing *s, const struct hp_edge *edge, bool circling) {
    if (edge->caller == edge->callee ||
        (!circling && s->position[edge->caller] > s->position[edge->callee]))
        return 0;
    return hp_edge_time(s->set->profile, edge) * (1 - s->set->fraction_beneath[edge->caller]);
}

static void pass_on(struct flowing *s, hp_function_id f, bool circling) {
    const struct hp_profile *p = s->set->profile;
    hp_weight amount = s->waiting[f], pull = hp_likely_from_root(p, f);
    s->waiting[f] = 0;
    HP_EACH_CALLER (edge, p, f)
        pull += pull_of(s, edge, circling);
    if (pull > 0)
        HP_EACH_CALLER (edge, p, f)
            send(s, edge, amount * pull_of(s, edge, circling) / pull);
}

hp_ids hp_all_in_call_order(const struct hp_profile *p) {
    hp_ids starts = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_most_from_root(p, f) > 0)
            HP_PUSH(starts, f);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        HP_PUSH(starts, f);
    hp_ids order = hp_call_order(p, &starts, NULL);
    free(starts.at);
    return order;
}

struct hp_upflow hp_upflow_new(const struct hp_function_set *set, const bool *stops,
                               const hp_ids *order) {
    const struct hp_profile *p = set->profile;
    struct flowing s = {
        set,
        {HP_NEW(hp_weight, p->functions.len), HP_NEW(hp_weight, p->edges.len)},
        HP_NEW(hp_weight, p->functions.len),
        hp_new_ids(p->functions.len),
    };
    for (uint32_t i = 0; i < order->len; i++)
        s.position[order->at[i]] = i;
    hp_weight entered = 0;
    HP_EACH (f, set->members)
        HP_EACH_CALLER (edge, p, *f)
            entered += pull_of(&s, edge, true);
    double scale = entered > set->cost.value ? set->cost.value / entered : 1;
    HP_EACH (f, set->members)
        HP_EACH_CALLER (edge, p, *f)
            send(&s, edge, pull_of(&s, edge, true) * scale);

    for (int left = stops ? CIRCLING_SWEEPS : 0; left >= 0; left--) {
        for (size_t i = order->len; i-- > 0;) {
            hp_function_id f = order->at[i];
            /* Crumbs wait until more has gathered, or until the last sweep. */
            if (s.waiting[f] > (left ? set->cost.value * CRUMB : 0) && !(stops && stops[f]))
                pass_on(&s, f, left > 0);
        }
    }
    free(s.position);
    free(s.waiting);
    return s.flow;
}

void hp_upflow_free(struct hp_upflow *flow) {
    free(flow->through);
    free(flow->along);
}
