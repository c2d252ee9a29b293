#include "analyze/callers/callers.h"

bool *hp_possible_origins(const struct hp_function_set *set, const struct hp_context *context) {
    const struct hp_profile *p = set->profile;
    bool *stops = HP_NEW(bool, p->functions.len);
    HP_EACH (f, set->members)
        HP_EACH_CALLER (edge, p, *f)
            stops[edge->caller] = context->standing[edge->caller] == HP_USERS_WRAPPER;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        stops[f] = (stops[f] || context->standing[f] == HP_USERS) && !set->is_member[f];
    return stops;
}

struct hp_callers hp_find_callers(const struct hp_function_set *set,
                                  const struct hp_context *context) {
    struct hp_callers callers = {0};
    hp_evidence(set->profile)->find_callers(set, context, &callers);
    hp_decide_naming(set->profile, &callers.blame, set->cost);
    hp_decide_naming(set->profile, &callers.origins, set->cost);
    return callers;
}

void hp_callers_free(struct hp_callers *callers) {
    hp_function_costs_free(&callers->blame);
    hp_function_costs_free(&callers->origins);
    hp_function_costs_free(&callers->path);
}
