#include "advice/evidence.h"

#include "model/path.h"
#include "rules/plumbing.h"

/* The least part of a category that a sign must take to say what the rest is like. In the
 * recordings of pyfixtures, each sign is well above this when it applies and well below if not. */
#define TELLING_PART 0.1

enum { MANY_OBJECTS = 1000 };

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

static hp_weight weight_matching(const struct hp_subject *subject,
                                 const struct hp_patterns *patterns) {
    hp_ids found = {0};
    hp_match_any(subject->diagnosis->matcher, patterns, &found);
    hp_weight weight = found.len ? hp_cost_of(subject->diagnosis->profile, &found).value : 0;
    free(found.at);
    return weight;
}

static bool is_present(const struct hp_subject *subject, const struct hp_patterns *patterns) {
    hp_ids found = {0};
    hp_match_any(subject->diagnosis->matcher, patterns, &found);
    free(found.at);
    return found.len > 0;
}

static bool is_telling(const struct hp_subject *subject, const struct hp_pattern *pattern,
                       double *calls) {
    hp_ids found = {0};
    hp_match(subject->diagnosis->matcher, pattern, &found);
    bool telling =
        found.len && cost_beneath(subject, &found).value >= TELLING_PART * whole(subject);
    HP_EACH (f, found)
        *calls += subject->diagnosis->profile->functions.at[*f].calls;
    free(found.at);
    return telling;
}

/* All of the rule's categories count: sending less shrinks both pickling and unpickling. */
static struct hp_cost cost_through(const struct hp_advice_rule *rule,
                                   const struct hp_diagnosis *d) {
    hp_ids outer = {0}, inner = {0};
    struct hp_cost cost = {0};
    hp_match_any(d->matcher, &rule->beneath, &outer);
    if (outer.len) {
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

struct question {
    const struct hp_subject *subject;
    struct hp_evidence_found *found;
    const char *argument;
};

static bool includes(const struct question *q) {
    const struct hp_named_cost *inner = hp_nested_in(q->subject->category, q->argument);
    if (inner)
        q->found->saves = inner->cost;
    return inner && inner->cost.value >= TELLING_PART * whole(q->subject);
}

static bool is_seen_natively(const struct question *q) {
    const struct hp_profile *p = q->subject->diagnosis->profile;
    bool seen = q->subject->seen_natively;
    HP_EACH (f, q->subject->category->set.members)
        seen |= hp_kind_of(p, *f) == HP_NATIVE && hp_evidence(p)->has_stacks;
    return seen;
}

static bool has_many_calls(const struct question *q) {
    return !(q->found->shown_calls < MANY_OBJECTS);
}

static bool is_at_start(const struct question *q) {
    const struct hp_profile *p = q->subject->diagnosis->profile;
    const hp_function_costs *origins = &q->subject->category->origins;
    return !origins->len || p->measure.method == HP_IMPORTS ||
           hp_kind_of(p, origins->at[0].function) != HP_PYTHON ||
           hp_is_module(p, origins->at[0].function);
}

static bool may_repeat(const struct question *q) {
    return !(q->subject->category->outer_calls < 2);
}

static bool is_editable(const struct question *q) {
    const struct hp_subject *subject = q->subject;
    const struct hp_category *category = subject->category;
    if (!category->blame.len)
        return true;
    hp_function_id blamed = category->blame.at[0].function;
    HP_EACH (origin, category->origins)
        if (origin->function == blamed && !subject->diagnosis->origins_in_packages)
            return true;
    return hp_path_place(hp_file_of(subject->diagnosis->profile, blamed)).owner == HP_OWNER_USER;
}

/* The path leads outwards from the compiler: through re.compile, to a function that ran once. */
static bool calls_compile_once(const struct hp_subject *subject) {
    const struct hp_profile *p = subject->diagnosis->profile;
    bool through_compile = false;
    HP_EACH (step, subject->category->path) {
        struct hp_str name = hp_bare_name(p, step->function);
        if (!through_compile)
            through_compile = hp_str_is(name, "compile");
        else if (!hp_str_starts(name, "<") || hp_str_is(name, "<module>"))
            return p->functions.at[step->function].calls == 1;
    }
    return false;
}

static bool is_up_front(const struct question *q) {
    HP_EACH (outer, q->subject->diagnosis->categories) {
        const struct hp_named_cost *inner = hp_nested_in(outer, q->subject->category->name);
        if (outer->traits->runs_modules && inner && inner->cost.value >= whole(q->subject) / 2)
            return true;
    }
    return calls_compile_once(q->subject);
}

typedef bool advice_test(const struct question *q);

static advice_test *test_named(struct hp_str name) {
    static const struct {
        const char *name;
        advice_test *test;
    } tests[] = {
        {"includes", includes},         {"seen-natively", is_seen_natively},
        {"many-calls", has_many_calls}, {"at-start", is_at_start},
        {"repeats", may_repeat},        {"editable", is_editable},
        {"up-front", is_up_front},
    };
    for (size_t i = 0; i < HP_COUNT(tests); i++)
        if (hp_str_is(name, tests[i].name))
            return tests[i].test;
    return NULL;
}

bool hp_is_advice_test(struct hp_str line) {
    hp_str_skip(&line, "not ");
    return test_named(hp_str_word(&line)) != NULL;
}

static bool passes(const char *when, const struct hp_subject *subject,
                   struct hp_evidence_found *found) {
    bool ok = true;
    for (struct hp_str rest = hp_str(when ? when : ""); ok && rest.len;) {
        struct hp_str line = hp_str_field(&rest, '\n');
        bool negated = hp_str_skip(&line, "not ");
        advice_test *test = test_named(hp_str_word(&line));
        char *argument = hp_str_copy(hp_str_trim(line));
        struct hp_evidence_found unused = *found;
        ok = test &&
             test(&(struct question){subject, negated ? &unused : found, argument}) != negated;
        free(argument);
    }
    return ok;
}

static struct hp_cost most_saved(const struct hp_advice_rule *rule,
                                 const struct hp_subject *subject, hp_ids *functions) {
    const struct hp_diagnosis *d = subject->diagnosis;
    if (!rule->signs.len && !rule->callers.len)
        return rule->beneath.len ? cost_through(rule, d) : subject->category->set.cost;
    hp_match_any(d->matcher, rule->callers.len ? &rule->callers : &rule->signs, functions);
    if (!functions->len)
        return (struct hp_cost){0};
    return rule->callers.len ? hp_cost_of(d->profile, functions) : cost_beneath(subject, functions);
}

bool hp_advice_applies(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                       struct hp_evidence_found *found) {
    const struct hp_profile *p = subject->diagnosis->profile;
    *found = (struct hp_evidence_found){0};
    found->saves = most_saved(rule, subject, &found->functions);
    hp_weight half = found->saves.value / 2;
    if (!hp_is_worth_advice(p, found->saves) || is_present(subject, &rule->absent) ||
        (rule->needs.len && weight_matching(subject, &rule->needs) < half) ||
        weight_matching(subject, &rule->unless) >= half)
        return false;
    HP_EACH (pattern, rule->shows)
        if (!is_telling(subject, pattern, &found->shown_calls))
            return false;
    return passes(rule->when, subject, found) && hp_is_worth_advice(p, found->saves);
}
