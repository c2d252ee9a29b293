#include "findings/evidence.h"

#include "analyze/prepare/restore.h"

#include "analyze/bounds/edges.h"

/* The part of a suspect's time from which one thing explains it. */
static const double EXPLAINS = 0.35;

enum { MANY_CALLS = 10, FAN_OUT = 5 };

struct hp_lead hp_lead_new(hp_function_id f, struct hp_cost cost, enum hp_reason reason,
                           double score) {
    return (struct hp_lead){
        .finding = {.kind = "hot",
                    .at = hp_function_cost(f, cost),
                    .your_code = hp_function_cost(HP_NONE, cost),
                    .score = score},
        .reason = reason,
        .call.callee = HP_NONE,
    };
}

void hp_set_category(struct hp_lead *lead, const struct hp_category *category) {
    lead->finding.category = category;
    lead->finding.kind = category->traits->finding ? category->traits->finding : category->name;
}

struct hp_function_set hp_set_of(const struct hp_work *work, hp_function_id f) {
    hp_ids parts = {0};
    for (; f != HP_NONE; f = work->next_held[f])
        HP_PUSH(parts, f);
    struct hp_function_set set = hp_set_new(work->profile, &parts);
    free(parts.at);
    return set;
}

/* A call straight into the category counts even where the function itself runs beneath it, as a
 * module's imports do. */
static hp_weight direct_calls(const struct hp_function_set *set, const struct hp_category *c) {
    const struct hp_profile *p = set->profile;
    hp_weight sum = 0, largest = 0;
    bool overlap = false;
    HP_EACH (f, set->members) {
        overlap = overlap || !(p->functions.at[*f].calls <= p->functions.at[*f].primitive_calls);
        HP_EACH_CALLEE (edge, p, *f) {
            hp_weight time = c->set.is_member[edge->callee] ? hp_edge_time(p, edge) : 0;
            sum += time;
            largest = fmax(largest, time);
        }
    }
    return fmin(overlap ? largest : sum, set->cost.value);
}

/* The category's own rows are often tighter, since its callers must share its cost. */
struct hp_cost hp_time_in_category(const struct hp_function_set *set, const struct hp_category *c) {
    struct hp_cost cost = hp_set_within(set, &c->set);
    hp_weight low = direct_calls(set, c);
    const hp_function_costs *lists[] = {&c->origins, &c->blame};
    for (size_t i = 0; i < HP_COUNT(lists); i++) {
        const struct hp_function_cost *row = hp_row_of(lists[i], set->members.at[0]);
        low = row ? fmax(low, row->cost.low) : low;
    }
    return low > cost.low && cost.certainty != HP_ESTIMATE
               ? hp_cost_between(set->profile, low, cost.value, cost.high)
               : cost;
}

/* A cost that only a native profile sees, such as the collector's, is a detail of what caused it.
 */
static bool can_be_the_story(const struct hp_category *inner, const struct hp_category *outer,
                             hp_weight cost) {
    const struct hp_named_cost *nested = hp_nested_in(outer, inner->name);
    return !inner->traits->native_only && !outer->traits->finding &&
           (inner->traits->finding || (nested && nested->cost.value >= cost / 2));
}

/* The costliest category beneath the function, or one that is most of that: the more specific. */
static void find_category(const struct hp_diagnosis *d, const struct hp_function_set *set,
                          hp_weight at_stake, struct hp_lead *lead) {
    hp_weight least = at_stake * EXPLAINS;
    hp_function_id f = lead->finding.at.function;
    HP_VEC(struct hp_cost) costs = {0};
    const struct hp_category *c, *best = NULL;
    struct hp_cost most = {.value = least};
    for (size_t i = 0; (c = hp_known_cost_at(d, i)); i++) {
        bool runs_it = c->set.is_member[f] && !c->traits->runs_modules;
        bool eligible = !c->traits->idle && !runs_it && c->set.cost.value >= least / 2;
        struct hp_cost cost = eligible ? hp_time_in_category(set, c) : (struct hp_cost){0};
        const struct hp_function_cost *nearest = hp_row_of(&c->origins, f);
        /* It may lie beneath an editable callee, and have nothing to do with this function's work.
         */
        if (!lead->only_calls && cost.value > at_stake * 2 &&
            !(nearest && nearest->cost.value >= least))
            cost = (struct hp_cost){0};
        /* Never state what the edges do not prove. */
        HP_PUSH(costs, cost.low >= cost.value / 4 || cost.certainty == HP_ESTIMATE
                           ? cost
                           : (struct hp_cost){0});
        if (costs.at[i].value >= most.value && costs.at[i].value > 0 &&
            !(best && c->traits->native_only)) {
            best = c;
            most = cost;
        }
    }
    hp_weight half = most.value / 2;
    for (size_t i = 0; best && (c = hp_known_cost_at(d, i)); i++) {
        if (c != best && costs.at[i].value >= half &&
            can_be_the_story(c, best, costs.at[i].value)) {
            lead->outer = c->traits->finding ? NULL : best;
            best = c;
            most = costs.at[i];
        }
    }
    free(costs.at);
    if (best) {
        hp_set_category(lead, best);
        lead->finding.at.cost = most;
        lead->reason = HP_IN_CATEGORY;
    }
}

static bool tells(const struct hp_work *work, const struct hp_suspect *suspect,
                  const struct hp_edge *call) {
    const struct hp_profile *p = work->profile;
    /* Where the function does the work itself, its editable callees are other findings' business.
     */
    if (!suspect->only_calls)
        return !work->editable[call->callee] &&
               (suspect->work >= work->of[suspect->function] / 2 || call->total <= suspect->work);
    return !(work->editable[call->callee] && hp_recurses(p, suspect->function) &&
             hp_recurses(p, call->callee));
}

/* The costliest call that neither waits nor comes round to the function again. */
static struct hp_edge telling_call(const struct hp_work *work, const struct hp_suspect *suspect) {
    hp_calls calls = hp_calls_of(work, suspect->function);
    struct hp_edge found =
        suspect->only_calls && calls.len ? calls.at[0] : (struct hp_edge){.callee = HP_NONE};
    hp_weight least = found.total / 5;
    for (size_t i = calls.len; i-- > 0;)
        if (calls.at[i].total >= least && tells(work, suspect, &calls.at[i]))
            found = calls.at[i];
    free(calls.at);
    return found;
}

static void explain_by_calls(const struct hp_diagnosis *d, const struct hp_work *work,
                             const struct hp_suspect *suspect, struct hp_lead *lead) {
    const struct hp_profile *p = d->profile;
    hp_weight own = hp_own_time(work, suspect->function), called = lead->call.total;
    if (!lead->only_calls && fmax(own, called) < suspect->work * EXPLAINS &&
        suspect->work >= work->of[suspect->function] / 2) {
        lead->reason = HP_SPREAD_OUT;
        return;
    }
    lead->reason = own >= called ? HP_IN_OWN_CODE : HP_IN_CALLEE;
    lead->finding.at.cost =
        hp_cost_seen(p, fmax(own, called), lead->reason == HP_IN_CALLEE ? d->context.lost : 0);
    if (lead->reason == HP_IN_CALLEE && lead->call.calls >= MANY_CALLS &&
        (lead->only_calls ||
         lead->call.calls >= p->functions.at[suspect->function].calls * FAN_OUT))
        lead->finding.kind = "repeated";
}

struct hp_lead hp_follow(const struct hp_diagnosis *d, const struct hp_work *work,
                         const struct hp_suspect *suspect) {
    struct hp_function_set set = hp_set_of(work, suspect->function);
    struct hp_lead lead = hp_lead_new(suspect->function, set.cost, HP_SPREAD_OUT, suspect->score);
    lead.set = set;
    lead.only_calls = suspect->only_calls;
    lead.call = telling_call(work, suspect);
    hp_weight at_stake = lead.only_calls ? lead.call.total : suspect->work;
    if (lead.only_calls || hp_was_restored(d->profile, lead.call.callee) ||
        at_stake - hp_own_time(work, suspect->function) >= at_stake * EXPLAINS)
        find_category(d, &set, at_stake, &lead);
    if (!lead.finding.category)
        explain_by_calls(d, work, suspect, &lead);
    lead.finding.at.next = lead.reason == HP_IN_OWN_CODE ? HP_NONE : lead.call.callee;
    return lead;
}
