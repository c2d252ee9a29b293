#include "findings/lines.h"

static void add_known_call(struct hp_search *search, const struct hp_edge *call) {
    const struct hp_profile *p = search->diagnosis->profile;
    const struct hp_category *c;
    for (size_t i = 0; (c = hp_known_cost_at(search->diagnosis, i)); i++) {
        if (!c->set.is_member[call->callee] || c->traits->idle)
            continue;
        struct hp_cost cost = hp_cost_between(p, call->total, call->total, call->total);
        cost.certainty = HP_ESTIMATE;
        struct hp_lead lead =
            hp_lead_new(call->caller, cost, HP_IN_CATEGORY, hp_score(p, call->total, call->total));
        lead.finding.at.next = call->callee;
        hp_set_category(&lead, c);
        HP_PUSH(search->leads, lead);
        return;
    }
}

void hp_leads_in_lines(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        hp_weight other = p->functions.at[f].self;
        HP_EACH_CALLEE (call, p, f) {
            add_known_call(search, call);
            other -= call->total;
        }
        /* Such a line may only call another function of the profile, so it counts for less. */
        if (other > 0)
            HP_PUSH(search->leads, hp_lead_new(f, hp_cost_between(p, other, other, other),
                                               HP_IN_OWN_CODE, hp_score(p, other / 2, other)));
    }
}
