#include "analyze/callers/callers.h"

#include "analyze/source/site.h"

static int by_cost(const void *left, const void *right) {
    const struct hp_function_cost *a = left, *b = right;
    int order = HP_ORDER(b->cost.value, a->cost.value);
    order = order ? order : HP_ORDER(b->calls, a->calls);
    return order ? order : HP_ORDER(a->function, b->function);
}

void hp_sort_function_costs(hp_function_costs *rows) {
    HP_SORT(*rows, by_cost);
}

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

void hp_examine(struct hp_category *category, const struct hp_context *context) {
    const struct hp_profile *p = category->set.profile;
    if (p->measure.evidence == HP_EDGES)
        hp_blame_by_edges(category, context);
    else if (p->nodes.len > 1)
        hp_blame_by_stacks(category, context);
    else
        hp_blame_by_counts(category);
    hp_look_inside(category, context);
}

void hp_function_costs_free(hp_function_costs *rows) {
    HP_EACH (row, *rows)
        hp_site_free(row->site);
    free(rows->at);
}

void hp_category_free(struct hp_category *category) {
    hp_set_free(&category->set);
    free(category->parts.at);
    free(category->nested.at);
    free(category->commands.at);
    hp_function_costs_free(&category->inside);
    hp_function_costs_free(&category->blame);
    hp_function_costs_free(&category->origins);
    hp_function_costs_free(&category->path);
    HP_EACH (advice, category->advice)
        free(advice->text);
    free(category->advice.at);
}
