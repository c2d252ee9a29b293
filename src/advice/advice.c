/* Tries each row of advice_table.c on each category. */
#include "advice/advice.h"

#include "advice/evidence.h"
#include "advice/text.h"

/* Advice that cannot save this share of the profile is left out. */
#define LEAST_SHARE 0.03

/* Advising one profile. */
struct adviser {
    const struct hp_analysis *analysis;
    struct hp_diagnosis *diagnosis;
    hp_ids explained; /* the signs of the specific advice given so far */
};

static bool matters(const struct hp_profile *p, struct hp_cost cost) {
    return hp_share(p, cost.value) >= LEAST_SHARE;
}

static bool is_given(const struct hp_diagnosis *d, const char *id) {
    HP_EACH (category, d->categories)
        HP_EACH (advice, category->advice)
            if (strcmp(advice->id, id) == 0)
                return true;
    return false;
}

/* Keeps the list in order of savings; equals stay in the order they came. */
static void give(struct hp_category *category, struct hp_advice advice) {
    HP_PUSH(category->advice, advice);
    size_t at = category->advice.len - 1;
    for (; at && category->advice.at[at - 1].saves.value < advice.saves.value; at--)
        category->advice.at[at] = category->advice.at[at - 1];
    category->advice.at[at] = advice;
}

static const struct hp_combined *native_view(const struct adviser *a,
                                             const struct hp_category *category) {
    HP_EACH (combined, a->analysis->combined)
        if ((combined->python == a->diagnosis || a->analysis->joined == a->diagnosis) &&
            strcmp(combined->in_python->name, category->name) == 0)
            return combined;
    return NULL;
}

static bool is_pattern(const struct hp_pattern *pattern) {
    return pattern->name || pattern->file || pattern->module;
}

static bool applies(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                    hp_ids *signs, struct hp_cost *saves) {
    const struct hp_profile *p = subject->diagnosis->profile;
    *saves = subject->category->set.cost;
    for (size_t i = 0; i < HP_MAX_SIGNS && is_pattern(&rule->signs[i]); i++)
        hp_match(subject->diagnosis->matcher, &rule->signs[i], signs);
    if (signs->len)
        *saves = rule->signs_are_callers ? hp_cost_of(p, signs) : hp_cost_beneath(subject, signs);
    else if (is_pattern(&rule->signs[0]))
        return false;
    hp_weight half = saves->value / 2;
    return matters(p, *saves) &&
           (!is_pattern(&rule->needs) || hp_weight_matching(subject, &rule->needs) >= half) &&
           (!is_pattern(&rule->unless) || hp_weight_matching(subject, &rule->unless) < half) &&
           (!rule->weigh || (rule->weigh(subject, saves) && matters(p, *saves)));
}

/* asdict both serialises and deep-copies; its advice goes where more of its time is. */
static bool fits_better_elsewhere(const struct hp_advice_rule *rule,
                                  const struct hp_subject *subject, const hp_ids *signs) {
    if (!rule->signs_are_callers || !strchr(rule->categories, '|'))
        return false;
    struct hp_function_set set = hp_set_new(subject->diagnosis->profile, signs);
    hp_weight here = hp_set_within(&set, &subject->category->set).value;
    bool better = false;
    HP_EACH (other, subject->diagnosis->categories)
        better = better || (hp_glob(rule->categories, hp_str(other->name)) &&
                            hp_set_within(&set, &other->set).value > here);
    hp_set_free(&set);
    return better;
}

static void try_tier(struct adviser *a, struct hp_category *category, enum hp_advice_tier tier) {
    struct hp_subject subject = {a->diagnosis, category, native_view(a, category) != NULL};
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(i)); i++) {
        if (rule->tier != tier || !hp_glob(rule->categories, hp_str(category->name)) ||
            is_given(a->diagnosis, rule->id))
            continue;
        hp_ids signs = {0};
        struct hp_cost saves;
        if (applies(rule, &subject, &signs, &saves) &&
            !fits_better_elsewhere(rule, &subject, &signs)) {
            give(category, (struct hp_advice){rule->id,
                                              {0},
                                              hp_advice_text(&subject, rule->text),
                                              rule->unsafe,
                                              rule->measured,
                                              saves});
            HP_EACH (f, signs)
                HP_PUSH(a->explained, *f);
        }
        free(signs.at);
    }
}

static void give_users_advice(struct adviser *a, struct hp_category *category,
                              const struct hp_rules *rules) {
    HP_EACH (rule, rules->list) {
        if (!rule->advice || strcmp(rule->category, category->name) != 0)
            continue;
        hp_ids found = {0};
        hp_match(a->diagnosis->matcher, &rule->pattern, &found);
        struct hp_cost saves = hp_cost_of(a->diagnosis->profile, &found);
        if (matters(a->diagnosis->profile, saves))
            give(category, (struct hp_advice){.id = "user-rule",
                                              .text = hp_str_copy(hp_str(rule->advice)),
                                              .saves = saves});
        free(found.at);
    }
}

static const struct hp_advice_rule *specific_rule(const char *id) {
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(i)); i++)
        if (rule->tier == HP_SPECIFIC && strcmp(rule->id, id) == 0)
            break;
    return rule;
}

/* What only perf could see, told with the Python profile's names and as a part of its cost. */
static void take_native_advice(struct adviser *a, struct hp_category *category) {
    const struct hp_combined *combined = native_view(a, category);
    if (!combined || !(combined->in_native->set.cost.value > 0))
        return;
    struct hp_subject subject = {a->diagnosis, category, true};
    HP_EACH (advice, combined->in_native->advice) {
        const struct hp_advice_rule *rule = specific_rule(advice->id);
        struct hp_cost saves = category->set.cost;
        saves.value *= fmin(advice->saves.value / combined->in_native->set.cost.value, 1);
        saves.low = 0;
        saves.certainty = HP_ESTIMATE;
        if (rule && !is_given(a->diagnosis, rule->id) && matters(a->diagnosis->profile, saves))
            give(category, (struct hp_advice){rule->id,
                                              {0},
                                              hp_advice_text(&subject, rule->text),
                                              rule->unsafe,
                                              rule->measured,
                                              saves});
    }
}

/* The deepcopy beneath dataclasses.asdict needs no advice of its own. */
static bool is_explained(const struct hp_category *category,
                         const struct hp_function_set *explained) {
    hp_weight half = category->set.cost.value / 2;
    const struct hp_advice *best = category->advice.len ? category->advice.at : NULL;
    const struct hp_advice_rule *rule = best ? specific_rule(best->id) : NULL;
    /* What a caller could save may lie mostly outside the category. */
    return (best && !(rule && rule->signs_are_callers) && best->saves.value >= half) ||
           (explained->members.len &&
            hp_cost_within(explained, &category->set.members).value >= half);
}

static void give_specific_advice(struct adviser *a, const struct hp_rules *rules) {
    HP_EACH (category, a->diagnosis->categories) {
        give_users_advice(a, category, rules);
        /* Callers such as a schema's __init__ can cost much more than the category they enter. */
        if (hp_share(a->diagnosis->profile, category->set.cost.value) >= LEAST_SHARE / 4)
            try_tier(a, category, HP_SPECIFIC);
    }
}

static void give_general_advice(struct adviser *a) {
    struct hp_function_set explained = {0};
    if (a->explained.len)
        explained = hp_set_new(a->diagnosis->profile, &a->explained);
    HP_EACH (category, a->diagnosis->categories) {
        if (!matters(a->diagnosis->profile, category->set.cost) ||
            is_explained(category, &explained))
            continue;
        try_tier(a, category, HP_GENERAL);
        if (!category->advice.len)
            try_tier(a, category, HP_LAST_RESORT);
    }
    hp_set_free(&explained);
}

void hp_advise(struct hp_analysis *analysis, const struct hp_rules *rules) {
    HP_VEC(struct adviser) advisers = {0};
    HP_EACH (diagnosis, analysis->diagnoses)
        HP_PUSH(advisers, {.analysis = analysis, .diagnosis = diagnosis});
    if (analysis->joined)
        HP_PUSH(advisers, {.analysis = analysis, .diagnosis = analysis->joined});
    HP_EACH (a, advisers)
        give_specific_advice(a, rules);
    HP_EACH (a, advisers)
        HP_EACH (category, a->diagnosis->categories)
            take_native_advice(a, category);
    HP_EACH (a, advisers) {
        give_general_advice(a);
        free(a->explained.at);
    }
    free(advisers.at);
}
