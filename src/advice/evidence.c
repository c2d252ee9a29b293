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

struct hp_cost hp_cost_beneath(const struct hp_subject *subject, const hp_ids *functions) {
    const struct hp_profile *p = subject->diagnosis->profile;
    if (hp_evidence(p)->shows_all)
        return hp_cost_within(&subject->category->set, functions);
    struct hp_cost cost = hp_cost_of(p, functions);
    return cost.value < whole(subject) ? cost : subject->category->set.cost;
}

hp_weight hp_weight_matching(const struct hp_subject *subject, const struct hp_pattern *pattern) {
    hp_ids found = {0};
    hp_match(subject->diagnosis->matcher, pattern, &found);
    hp_weight weight = found.len ? hp_cost_of(subject->diagnosis->profile, &found).value : 0;
    free(found.at);
    return weight;
}

/* `calls` is NAN where they were not counted, and may be NULL. */
static bool is_telling(const struct hp_subject *subject, struct hp_pattern pattern, double *calls) {
    hp_ids found = {0};
    hp_match(subject->diagnosis->matcher, &pattern, &found);
    bool telling =
        found.len && hp_cost_beneath(subject, &found).value >= TELLING_PART * whole(subject);
    if (calls)
        HP_EACH (f, found)
            *calls += subject->diagnosis->profile->functions.at[*f].calls;
    free(found.at);
    return telling;
}

bool hp_collector_runs_beneath(const struct hp_subject *subject, struct hp_cost *saves) {
    const struct hp_named_cost *collector = hp_nested_in(subject->category, "gc");
    if (collector)
        *saves = collector->cost;
    return collector && saves->value >= TELLING_PART * whole(subject);
}

bool hp_collector_may_hide(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    const struct hp_profile *p = subject->diagnosis->profile;
    bool would_show = subject->seen_natively;
    HP_EACH (f, subject->category->set.members)
        would_show |= hp_kind_of(p, *f) == HP_NATIVE && hp_evidence(p)->has_stacks;
    hp_ids pauses = {0};
    hp_match(subject->diagnosis->matcher, &(struct hp_pattern){.name = "gc.disable"}, &pauses);
    free(pauses.at);
    return !would_show && !pauses.len;
}

bool hp_pickles_numbers(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    bool dumping = strcmp(subject->category->name, "pickle") == 0;
    const char *names = dumping ? "save_long|save_float" : "load_binint*|load_binfloat";
    return is_telling(subject, (struct hp_pattern){.name = names}, NULL);
}

/* One big array is reduced too, so there must also be many calls, or much work on the memo. */
bool hp_pickles_many_objects(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    struct hp_pattern hooks = {
        .name = "__reduce__|__reduce_ex__|__getstate__|_reduce_ex|_slotnames",
        .anywhere = true,
    };
    double calls = 0;
    if (is_telling(subject, hooks, &calls) && !(calls < MANY_OBJECTS))
        return true;
    return is_telling(subject, (struct hp_pattern){.name = "save_reduce"}, NULL) &&
           is_telling(subject, (struct hp_pattern){.name = "memo_put|*PyMemoTable_*"}, NULL);
}

/* Both directions count, since sending less shrinks both. */
bool hp_pickles_for_workers(const struct hp_subject *subject, struct hp_cost *saves) {
    const struct hp_diagnosis *d = subject->diagnosis;
    static const struct hp_pattern channel = {
        .name = "dumps|send|recv|get",
        .file = "multiprocessing/reduction.py|multiprocessing/connection.py|"
                "multiprocessing/queues.py",
        .witness = "reduction.py:dumps",
    };
    hp_ids ends = {0}, pickling = {0};
    hp_match(d->matcher, &channel, &ends);
    HP_EACH (category, d->categories)
        if (hp_glob("pickle|unpickle", hp_str(category->name)))
            HP_EACH (f, category->set.members)
                HP_PUSH(pickling, *f);
    if (ends.len) {
        struct hp_function_set set = hp_set_new(d->profile, &ends);
        *saves = hp_cost_within(&set, &pickling);
        hp_set_free(&set);
    }
    free(ends.at);
    free(pickling.at);
    return ends.len > 0;
}

bool hp_imports_at_start(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    const struct hp_profile *p = subject->diagnosis->profile;
    const hp_function_costs *origins = &subject->category->origins;
    return !origins->len || p->measure.method == HP_IMPORTS ||
           hp_kind_of(p, origins->at[0].function) != HP_PYTHON ||
           hp_is_module(p, origins->at[0].function);
}

bool hp_may_repeat(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    return !(subject->category->outer_calls < 2);
}

bool hp_caller_can_be_edited(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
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

bool hp_compiles_each_once(const struct hp_subject *subject, struct hp_cost *saves) {
    (void)saves;
    const struct hp_category *import = hp_category_named(subject->diagnosis, "import");
    const struct hp_named_cost *imported = import ? hp_nested_in(import, "regex") : NULL;
    return (imported && imported->cost.value >= whole(subject) / 2) || calls_compile_once(subject);
}

bool hp_compiles_again(const struct hp_subject *subject, struct hp_cost *saves) {
    return !hp_compiles_each_once(subject, saves);
}
