#include "analyze/counts.h"

static const double LEAST_SHARE = 0.01;

hp_weight hp_most_cost(const struct hp_profile *p, const hp_ids *functions) {
    hp_weight sum = 0;
    HP_EACH (f, *functions)
        sum += fmax(fmax(p->functions.at[*f].total, p->functions.at[*f].self), 0);
    return sum;
}

bool hp_is_slight(const struct hp_profile *p, const hp_ids *functions) {
    return hp_share(p, hp_most_cost(p, functions)) < LEAST_SHARE;
}

static double calls_of(const struct hp_profile *p, const hp_ids *functions) {
    double calls = 0;
    HP_EACH (f, *functions)
        calls += fmax(p->functions.at[*f].calls, 0);
    return calls;
}

/* An ORM and its driver both see a query, so the patterns are not added up. */
/* Those that count one each by the trait `counts`, such as one query. The caller frees `.at`. */
static hp_ids counted_functions(const struct hp_matcher *matcher,
                                const struct hp_category *category) {
    const struct hp_profile *p = category->set.profile;
    hp_ids best = {0};
    HP_EACH (pattern, category->traits->counts) {
        hp_ids found = {0};
        hp_match(matcher, pattern, &found);
        bool better = calls_of(p, &found) > calls_of(p, &best);
        free(better ? best.at : found.at);
        best = better ? found : best;
    }
    return best;
}

void hp_count_by_rules(const struct hp_matcher *matcher, struct hp_category *category) {
    if (!category->traits->counts.len)
        return;
    hp_ids counted = counted_functions(matcher, category);
    category->outer_calls = category->calls =
        counted.len ? calls_of(category->set.profile, &counted) : NAN;
    free(counted.at);
}
