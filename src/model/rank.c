#include "model/rank.h"

#include "base/sort.h"

struct ranked {
    double first, second;
    hp_function_id function;
};

static int by_rank(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    int order = HP_ORDER(b->first, a->first);
    order = order ? order : HP_ORDER(b->second, a->second);
    return order ? order : HP_ORDER(a->function, b->function);
}

hp_ids hp_sorted_functions(const struct hp_profile *p, enum hp_sort sort) {
    HP_VEC(struct ranked) ranks = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        const struct hp_function *function = &p->functions.at[f];
        double keys[] = {function->self, function->total, function->calls};
        double tie = sort == HP_BY_SELF ? function->total : function->self;
        /* fmax turns an unknown number into the smallest. */
        if (hp_is_function(p, f))
            HP_PUSH(ranks, {fmax(keys[sort], -1), fmax(tie, -1), f});
    }
    HP_SORT(ranks, by_rank);
    hp_ids ids = {0};
    HP_EACH (rank, ranks)
        HP_PUSH(ids, rank->function);
    free(ranks.at);
    return ids;
}
