#include "advice/evidence.h"

#include "advice/conditions.h"
#include "analyze/topics.h"

/* The least part of a category's calls that something must come with to be their cause. */
#define OFTEN_PART 0.25

static hp_weight whole(const struct hp_subject *subject) {
    return subject->category->set.cost.value;
}

/* A table cannot show what is beneath what, so there it is their whole cost, up to the category's.
 */
static struct hp_cost cost_beneath(const struct hp_subject *subject, const hp_ids *functions) {
    const struct hp_profile *p = subject->diagnosis->profile;
    if (hp_evidence(p)->shows_all)
        return hp_cost_within(&subject->category->set, functions);
    struct hp_cost cost = hp_cost_of(p, functions);
    return cost.value < whole(subject) ? cost : subject->category->set.cost;
}

static bool cost_at_least(const struct hp_subject *subject, const struct hp_patterns *patterns,
                          hp_weight least) {
    const struct hp_profile *p = subject->diagnosis->profile;
    hp_ids found = {0};
    hp_match_any(subject->diagnosis->matcher, patterns, &found);
    bool enough = false;
    HP_EACH (f, found)
        enough = enough || p->functions.at[*f].total >= least;
    enough = enough || (hp_most_cost(p, &found) >= least && hp_cost_of(p, &found).value >= least);
    free(found.at);
    return enough;
}

static bool may_be_worth_advice(const struct hp_profile *p, const hp_ids *functions) {
    return hp_share(p, hp_most_cost(p, functions)) >= HP_LEAST_SAVING;
}

static bool is_present(const struct hp_subject *subject, const struct hp_patterns *patterns) {
    hp_ids found = {0};
    hp_match_any(subject->diagnosis->matcher, patterns, &found);
    free(found.at);
    return found.len > 0;
}

/* Of the one that is called most; NAN if none was counted. */
static double most_calls(const struct hp_profile *p, const hp_ids *functions) {
    double calls = NAN;
    HP_EACH (f, *functions)
        calls = fmax(calls, p->functions.at[*f].primitive_calls);
    return calls;
}

static bool is_telling(const struct hp_subject *subject, const struct hp_pattern *pattern,
                       double *calls) {
    hp_ids found = {0};
    hp_match(subject->diagnosis->matcher, pattern, &found);
    hp_weight least = HP_TELLING_PART * whole(subject);
    bool telling = hp_most_cost(subject->diagnosis->profile, &found) >= least &&
                   cost_beneath(subject, &found).value >= least;
    *calls = most_calls(subject->diagnosis->profile, &found);
    free(found.at);
    return telling;
}

static bool is_often(const struct hp_subject *subject, const struct hp_patterns *patterns,
                     double *calls) {
    hp_ids found = {0};
    hp_match_any(subject->diagnosis->matcher, patterns, &found);
    *calls = most_calls(subject->diagnosis->profile, &found);
    free(found.at);
    return found.len && !(*calls < OFTEN_PART * subject->category->outer_calls);
}

/* All of the rule's categories count: sending less shrinks both pickling and unpickling. */
static struct hp_cost cost_through(const struct hp_advice_rule *rule,
                                   const struct hp_diagnosis *d) {
    hp_ids outer = {0}, inner = {0};
    struct hp_cost cost = {0};
    hp_match_any(d->matcher, &rule->beneath, &outer);
    if (may_be_worth_advice(d->profile, &outer)) {
        HP_EACH (category, d->categories)
            if (hp_glob(rule->category, hp_str(category->name)))
                HP_EACH (f, category->set.members)
                    HP_PUSH(inner, *f);
        struct hp_function_set set = hp_set_new(d->profile, &outer);
        cost = hp_cost_within(&set, &inner);
        hp_set_free(&set);
    }
    free(outer.at);
    free(inner.at);
    return cost;
}

static struct hp_cost most_saved(const struct hp_advice_rule *rule,
                                 const struct hp_subject *subject, hp_ids *functions) {
    const struct hp_diagnosis *d = subject->diagnosis;
    if (!rule->signs.len && !rule->callers.len)
        return rule->beneath.len ? cost_through(rule, d) : subject->category->set.cost;
    hp_match_any(d->matcher, rule->callers.len ? &rule->callers : &rule->signs, functions);
    if (!may_be_worth_advice(d->profile, functions))
        return (struct hp_cost){0};
    return rule->callers.len ? hp_cost_of(d->profile, functions) : cost_beneath(subject, functions);
}

bool hp_advice_applies(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                       struct hp_evidence_found *found) {
    const struct hp_profile *p = subject->diagnosis->profile;
    *found = (struct hp_evidence_found){0};
    /* Callers, such as a schema's __init__, can cost much more than the category they enter. */
    if (!rule->callers.len && !rule->beneath.len &&
        !hp_is_worth_advice(p, subject->category->set.cost))
        return false;
    found->saves = most_saved(rule, subject, &found->functions);
    hp_weight half = found->saves.value / 2;
    if (!hp_is_worth_advice(p, found->saves) || is_present(subject, &rule->absent) ||
        (rule->needs.len && !cost_at_least(subject, &rule->needs, half)) ||
        cost_at_least(subject, &rule->unless, half))
        return false;
    found->calls =
        found->functions.len ? most_calls(p, &found->functions) : subject->category->outer_calls;
    HP_EACH (pattern, rule->shows)
        if (!is_telling(subject, pattern, &found->calls))
            return false;
    return (!rule->often.len || is_often(subject, &rule->often, &found->calls)) &&
           hp_conditions_hold(rule, subject, found) && hp_is_worth_advice(p, found->saves);
}
