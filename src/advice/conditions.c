#include "advice/conditions.h"

#include "advice/editable.h"
#include "advice/imports.h"
#include "analyze/topics.h"

enum {
    LOOP_TURNS = 10, /* for each call of the function that has the loop */

    /* No set-up takes this long just once: a second, at py-spy's usual rate. */
    LONG_NS = 1000000000,
    LONG_SAMPLES = 100,

    /* A sound pattern gets through some 100 kB in this time. */
    SLOW_CALL_NS = 1000000,
};

struct question {
    const struct hp_advice_rule *rule;
    const struct hp_subject *subject;
    const struct hp_category *category;
    const struct hp_profile *profile;
    struct hp_evidence_found *found;
    const char *argument;
};

static bool includes(const struct question *q) {
    const struct hp_named_cost *inner = hp_nested_in(q->category, q->argument);
    if (inner)
        q->found->saves = inner->cost;
    return inner && inner->cost.value >= HP_TELLING_PART * q->category->set.cost.value;
}

static bool is_seen_natively(const struct question *q) {
    bool seen = q->subject->seen_natively;
    HP_EACH (f, q->category->set.members)
        seen |= hp_kind_of(q->profile, *f) == HP_NATIVE && hp_evidence(q->profile)->has_stacks;
    return seen;
}

const struct hp_function_cost *hp_main_call(const struct hp_subject *subject) {
    return hp_main_call_of(subject->diagnosis, subject->category);
}

static bool has_facts(const struct hp_function_cost *call, const char *wanted) {
    for (struct hp_str rest = hp_str(wanted), word; call && (word = hp_str_word(&rest)).len;) {
        bool found = false;
        for (struct hp_str facts = hp_str(call->site->facts); facts.len;)
            found |= hp_str_same(hp_str_word(&facts), word);
        if (!found)
            return false;
    }
    return call != NULL;
}

static bool source_says(const struct question *q) {
    const struct hp_function_cost *call = hp_main_call(q->subject);
    if (!has_facts(call, q->argument))
        return false;
    q->found->saves = hp_cost_part_of(call->cost, q->found->saves);
    return true;
}

static bool may_repeat(const struct question *q) {
    uint64_t least = 2;
    hp_str_to_u64(hp_str(q->argument), &least);
    return !(q->found->calls < (double)least);
}

static bool repeats(const struct question *q) {
    if (!isnan(q->found->calls))
        return may_repeat(q);
    const struct hp_profile *p = q->profile;
    return has_facts(hp_main_call(q->subject), "in-loop") ||
           (hp_is_timed(p)
                ? q->found->saves.value >= LONG_NS
                : strcmp(p->measure.unit, "samples") == 0 && q->found->saves.value >= LONG_SAMPLES);
}

/* As the sampler counted them, in the request where they are most; NAN if it has none. */
static double queries_each_request(const struct hp_diagnosis *d, hp_function_id f) {
    double most = NAN;
    HP_EACH (request, d->requests) {
        double queries = 0;
        HP_EACH (site, request->sites)
            if (hp_str_is(hp_name_of(d->profile, f), site->name) &&
                hp_str_is(hp_file_of(d->profile, f), site->file))
                queries += hp_tally_at(site, hp_tallies[HP_QUERIES]);
        if (queries > 0 && request->count > 0)
            most = fmax(most, queries / request->count);
    }
    return most;
}

/* The loop may be in any function above the call. Counts outrank the source, in which the line of a
 * comprehension may be the loop's body or the one query that it runs over. */
static bool is_in_a_loop(const struct question *q) {
    const struct hp_function_cost *origin = hp_named(&q->category->origins, HP_PROVEN);
    if (!origin)
        return false;
    double queries = strcmp(q->category->name, "database") == 0
                         ? queries_each_request(q->subject->diagnosis, origin->function)
                         : NAN;
    if (!isnan(queries))
        return queries >= LOOP_TURNS;
    if (has_facts(hp_main_call(q->subject), "in-loop"))
        return true;
    const struct hp_function *function = &q->profile->functions.at[origin->function];
    double share = origin->cost.value / q->category->set.cost.value, runs = function->calls;
    HP_EACH_CALLER (edge, q->profile, origin->function)
        if (edge->total >= function->total / 2 &&
            hp_is_editable(q->subject->diagnosis, edge->caller))
            runs = fmin(runs, q->profile->functions.at[edge->caller].calls);
    return q->found->calls * share >= LOOP_TURNS * runs;
}

/* One slow pattern hides among many quick ones, so each caller is judged by itself. */
static bool has_slow_calls(const struct question *q) {
    hp_weight slow = 0;
    HP_EACH (f, q->category->set.members)
        HP_EACH_CALLER (edge, q->profile, *f)
            slow += edge->self >= edge->calls * SLOW_CALL_NS ? edge->self : 0;
    q->found->saves =
        hp_cost_part_of(hp_cost_between(q->profile, slow, slow, slow), q->found->saves);
    return hp_is_timed(q->profile) && slow >= q->category->set.cost.value / 2;
}

static bool is_editable(const struct question *q) {
    const hp_ids *functions = &q->found->functions;
    return hp_call_is_editable(q->subject, functions->len ? functions : &q->category->set.members,
                               &q->rule->through, q->found->saves.value);
}

static bool is_deferred(const struct question *q) {
    return hp_imports_are_deferred(q->subject->diagnosis, q->category);
}

static bool has_packages(const struct question *q) {
    hp_packages packages = hp_heavy_packages(q->subject->diagnosis);
    hp_weight sum = 0;
    HP_EACH (package, packages)
        sum += package->can_defer ? package->weight : 0;
    hp_packages_free(&packages);
    q->found->saves = hp_cost_part_of(hp_cost_between(q->profile, sum, sum, sum), q->found->saves);
    return sum > 0;
}

/* The path leads outwards from the compiler: through re.compile, to a function that ran once. */
static bool calls_compile_once(const struct question *q) {
    bool through_compile = false;
    HP_EACH (step, q->category->path) {
        struct hp_str name = hp_bare_name(q->profile, step->function);
        if (!through_compile)
            through_compile = hp_str_is(name, "compile");
        else if (!hp_str_starts(name, "<") || hp_str_is(name, "<module>"))
            return q->profile->functions.at[step->function].calls == 1;
    }
    return false;
}

static bool is_up_front(const struct question *q) {
    return hp_runs_on_import(q->subject->diagnosis, q->category) || calls_compile_once(q);
}

typedef bool advice_test(const struct question *q);

static advice_test *test_named(struct hp_str name) {
    static const struct {
        const char *name;
        advice_test *test;
    } tests[] = {
        {"includes", includes},         {"seen-natively", is_seen_natively},
        {"source", source_says},        {"may-repeat", may_repeat},
        {"repeats", repeats},           {"in-a-loop", is_in_a_loop},
        {"slow-calls", has_slow_calls}, {"editable", is_editable},
        {"deferred", is_deferred},      {"packages", has_packages},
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

bool hp_conditions_hold(const struct hp_advice_rule *rule, const struct hp_subject *subject,
                        struct hp_evidence_found *found) {
    bool ok = true;
    for (struct hp_str rest = hp_str(rule->when ? rule->when : ""); ok && rest.len;) {
        struct hp_str line = hp_str_field(&rest, '\n');
        bool negated = hp_str_skip(&line, "not ");
        advice_test *test = test_named(hp_str_word(&line));
        char *argument = hp_str_copy(hp_str_trim(line));
        struct hp_evidence_found discarded = *found;
        struct question q = {rule,
                             subject,
                             subject->category,
                             subject->diagnosis->profile,
                             negated ? &discarded : found,
                             argument};
        ok = test && test(&q) != negated;
        free(argument);
    }
    return ok;
}
