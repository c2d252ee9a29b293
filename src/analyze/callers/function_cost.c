#include "analyze/callers/function_cost.h"

#include "base/sort.h"
#include "rules/plumbing.h"

/* Fractions of the whole from which a caller is mentioned, and can be the cause. */
static const double MENTIONED = 0.05, LARGE = 0.2;

/* How much of its estimate a caller must have for certain. */
static const double CERTAIN_PART = 0.25;

static int by_cost(const void *left, const void *right) {
    const struct hp_function_cost *a = left, *b = right;
    int order = HP_ORDER(b->cost.value, a->cost.value);
    order = order ? order : HP_ORDER(b->calls, a->calls);
    return order ? order : HP_ORDER(a->function, b->function);
}

void hp_sort_function_costs(hp_function_costs *rows) {
    HP_SORT(*rows, by_cost);
}

void hp_function_costs_free(hp_function_costs *rows) {
    HP_EACH (row, *rows)
        hp_site_free(row->site);
    free(rows->at);
}

const struct hp_function_cost *hp_row_of(const hp_function_costs *rows, hp_function_id f) {
    HP_EACH (row, *rows)
        if (row->function == f)
            return row;
    return NULL;
}

static enum hp_naming naming_of(const struct hp_profile *p, const struct hp_function_cost *row,
                                struct hp_cost whole, bool first) {
    if (hp_role_of(p, row->function) != HP_WORK || hp_is_unresolved(p, row->function) ||
        (!first && row->cost.value < whole.value * MENTIONED))
        return HP_UNNAMED;
    if (row->cost.low <= 0 || row->cost.low < row->cost.value * CERTAIN_PART)
        return row->cost.value < whole.value * MENTIONED ? HP_UNNAMED : HP_POSSIBLE;
    return first && row->cost.value >= whole.value * LARGE ? HP_CAUSE : HP_PROVEN;
}

void hp_decide_naming(const struct hp_profile *p, hp_function_costs *rows, struct hp_cost whole) {
    HP_EACH (row, *rows)
        row->naming = naming_of(p, row, whole, row == rows->at);
}

const char *hp_naming_name(enum hp_naming naming) {
    static const char *const names[] = {NULL, "possible", "proven", "cause"};
    return names[naming];
}
