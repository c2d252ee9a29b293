/* Tries each rule for advice on each category and topic. */
#include "advice/advice.h"

#include "advice/evidence.h"
#include "advice/text.h"
#include "analyze/topics.h"
#include "rules/classify.h"

/* Advising one profile. */
struct adviser {
    const struct hp_analysis *analysis;
    const struct hp_rules *rules;
    struct hp_diagnosis *diagnosis;
    hp_ids explained; /* the signs of the specific advice given so far */
};

/* The categories, then the topics; NULL past the last. */
static struct hp_category *subject_at(const struct hp_diagnosis *d, size_t index) {
    return (struct hp_category *)hp_known_cost_at(d, index);
}

static bool is_given(const struct hp_diagnosis *d, const char *id) {
    const struct hp_category *category;
    for (size_t i = 0; (category = hp_known_cost_at(d, i)); i++)
        HP_EACH (advice, category->advice)
            if (strcmp(advice->id, id) == 0)
                return true;
    return false;
}

static const struct hp_combined *native_view(const struct adviser *a,
                                             const struct hp_category *category) {
    HP_EACH (combined, a->analysis->combined)
        if ((combined->python == a->diagnosis || a->analysis->joined == a->diagnosis) &&
            strcmp(combined->in_python->name, category->name) == 0)
            return combined;
    return NULL;
}

/* asdict both serialises and deep-copies; its advice goes where more of its time is. */
static bool fits_better_elsewhere(const struct hp_advice_rule *rule,
                                  const struct hp_subject *subject, const hp_ids *signs) {
    if (!rule->callers.len || !strchr(rule->category, '|'))
        return false;
    struct hp_function_set set = hp_set_new(subject->diagnosis->profile, signs);
    hp_weight here = hp_set_within(&set, &subject->category->set).value;
    bool better = false;
    HP_EACH (other, subject->diagnosis->categories)
        better = better || (hp_glob(rule->category, hp_str(other->name)) &&
                            hp_set_within(&set, &other->set).value > here);
    hp_set_free(&set);
    return better;
}

/* A rule takes the words that it lacks from the first that has its id. */
static struct hp_advice advice_from(const struct adviser *a, const struct hp_advice_rule *rule,
                                    const struct hp_subject *subject, struct hp_cost saves) {
    struct hp_advice_rule words = *rule;
    const struct hp_advice_rule *other;
    for (size_t i = 0; !words.avoid && (other = hp_advice_rule_at(a->rules, i)); i++) {
        if (strcmp(other->id, rule->id) != 0)
            continue;
        words.text = words.text ? words.text : other->text;
        words.avoid = other->avoid;
        words.measured = words.measured ? words.measured : other->measured;
    }
    return (struct hp_advice){.id = rule->id,
                              .text = hp_advice_text(subject, words.text ? words.text : rule->id),
                              .unsafe = words.avoid,
                              .measured = words.measured,
                              .saves = saves};
}

/* What the built-in rules know about a package is for its users, not for its authors. */
static bool is_about_own_package(const struct hp_diagnosis *d, const struct hp_advice_rule *rule) {
    hp_ids functions = {0};
    hp_match_any(d->matcher, &rule->signs, &functions);
    hp_match_any(d->matcher, &rule->callers, &functions);
    hp_match_any(d->matcher, &rule->needs, &functions);
    bool own = false;
    HP_EACH (f, functions)
        own = own || hp_is_own_package(d, *f);
    free(functions.at);
    return own;
}

static void try_tier(struct adviser *a, struct hp_category *category, const char *tier) {
    struct hp_subject subject = {a->diagnosis, category, native_view(a, category) != NULL};
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(a->rules, i)); i++) {
        if (!hp_glob(rule->category, hp_str(category->name)) || strcmp(rule->tier, tier) != 0 ||
            is_given(a->diagnosis, rule->id))
            continue;
        struct hp_evidence_found found;
        if (!hp_advice_applies(rule, &subject, &found) ||
            (i >= a->rules->advice.len && is_about_own_package(a->diagnosis, rule)) ||
            fits_better_elsewhere(rule, &subject, &found.functions)) {
            free(found.functions.at);
            continue;
        }
        struct hp_advice advice = advice_from(a, rule, &subject, found.saves);
        advice.functions = found.functions;
        hp_add_advice(&category->advice, advice);
        HP_EACH (f, advice.functions)
            HP_PUSH(a->explained, *f);
    }
}

static void give_users_advice(struct adviser *a, struct hp_category *category) {
    const struct hp_profile *p = a->diagnosis->profile;
    HP_EACH (rule, a->rules->list) {
        if (!rule->advice || strcmp(rule->category, category->name) != 0)
            continue;
        hp_ids found = hp_apply_rule(p, a->diagnosis->matcher, rule);
        struct hp_cost saves = hp_cost_of(p, &found);
        if (hp_is_worth_advice(p, saves))
            hp_add_advice(&category->advice,
                          (struct hp_advice){.id = "user-rule",
                                             .functions = found,
                                             .text = hp_str_copy(hp_str(rule->advice)),
                                             .saves = saves});
        else
            free(found.at);
    }
}

static const struct hp_advice_rule *specific_rule(const struct adviser *a, const char *id) {
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(a->rules, i)); i++)
        if (strcmp(rule->id, id) == 0 && strcmp(rule->tier, "specific") == 0)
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
        const struct hp_advice_rule *rule = specific_rule(a, advice->id);
        struct hp_cost saves = category->set.cost;
        saves.value *= fmin(advice->saves.value / combined->in_native->set.cost.value, 1);
        saves.low = 0;
        saves.certainty = HP_ESTIMATE;
        if (rule && !is_given(a->diagnosis, rule->id) &&
            hp_is_worth_advice(a->diagnosis->profile, saves))
            hp_add_advice(&category->advice, advice_from(a, rule, &subject, saves));
    }
}

/* The deepcopy beneath dataclasses.asdict needs no advice of its own. */
static bool is_explained(const struct adviser *a, const struct hp_category *category,
                         const struct hp_function_set *explained) {
    hp_weight half = category->set.cost.value / 2;
    const struct hp_advice *best = category->advice.len ? category->advice.at : NULL;
    const struct hp_advice_rule *rule = best ? specific_rule(a, best->id) : NULL;
    /* What a caller could save may lie mostly outside the category. */
    return (best && !(rule && rule->callers.len) && best->saves.value >= half) ||
           (explained->members.len &&
            hp_cost_within(explained, &category->set.members).value >= half);
}

static void give_specific_advice(struct adviser *a) {
    struct hp_category *category;
    for (size_t i = 0; (category = subject_at(a->diagnosis, i)); i++) {
        give_users_advice(a, category);
        if (hp_share(a->diagnosis->profile, category->set.cost.value) >= HP_LEAST_SAVING / 4)
            try_tier(a, category, "specific");
    }
}

static bool has_general_advice(const struct adviser *a, const struct hp_category *category) {
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(a->rules, i)); i++)
        if (hp_glob(rule->category, hp_str(category->name)) && strcmp(rule->tier, "specific") != 0)
            return true;
    return false;
}

static void give_general_advice(struct adviser *a) {
    struct hp_function_set explained = {0};
    if (a->explained.len)
        explained = hp_set_new(a->diagnosis->profile, &a->explained);
    struct hp_category *category;
    for (size_t i = 0; (category = subject_at(a->diagnosis, i)); i++) {
        if (!hp_is_worth_advice(a->diagnosis->profile, category->set.cost) ||
            !has_general_advice(a, category) || is_explained(a, category, &explained))
            continue;
        try_tier(a, category, "general");
        if (!category->advice.len)
            try_tier(a, category, "last-resort");
    }
    hp_set_free(&explained);
}

void hp_advise(struct hp_analysis *analysis, const struct hp_rules *rules) {
    HP_VEC(struct adviser) advisers = {0};
    HP_EACH (diagnosis, analysis->diagnoses)
        HP_PUSH(advisers, {.analysis = analysis, .rules = rules, .diagnosis = diagnosis});
    if (analysis->joined)
        HP_PUSH(advisers, {.analysis = analysis, .rules = rules, .diagnosis = analysis->joined});
    HP_EACH (a, advisers)
        give_specific_advice(a);
    HP_EACH (a, advisers)
        HP_EACH (category, a->diagnosis->categories)
            take_native_advice(a, category);
    HP_EACH (a, advisers) {
        give_general_advice(a);
        free(a->explained.at);
    }
    free(advisers.at);
}
