#include "analyze/diagnosis.h"

#include "analyze/bounds/stacks.h"
#include "analyze/counts.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "model/path.h"
#include "rules/classify.h"

bool hp_has_native_code(const struct hp_diagnosis *d) {
    return hp_has_kind(d->profile, HP_NATIVE) || hp_has_kind(d->profile, HP_KERNEL);
}

/* Python's names matter most, then whole stacks or edges, then time: all of it, and not only
 * what was spent on locks or a GPU. */
static int worth_of(const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    bool of_calls = p->measure.method == HP_TRACED || p->measure.method == HP_SAMPLED;
    bool all_time =
        hp_is_timed(p) && !(p->measure.event && hp_glob("lock-*|gpu-*", hp_str(p->measure.event)));
    return 16 * of_calls + 8 * hp_has_kind(p, HP_PYTHON) + 4 * hp_evidence(p)->shows_all +
           2 * all_time + !hp_has_native_code(d);
}

bool hp_tells_more(const struct hp_diagnosis *a, const struct hp_diagnosis *b) {
    const struct hp_measure *x = &a->profile->measure, *y = &b->profile->measure;
    int order = HP_ORDER(worth_of(b), worth_of(a));
    order = order ? order : HP_ORDER(x->method, y->method);
    order = order ? order : HP_ORDER(x->evidence, y->evidence);
    order = order ? order : strcmp(x->unit, y->unit);
    return (order ? order : strcmp(x->event ? x->event : "", y->event ? y->event : "")) < 0;
}

const struct hp_category *hp_category_named(const struct hp_diagnosis *d, const char *name) {
    HP_EACH (category, d->categories)
        if (strcmp(category->name, name) == 0)
            return category;
    HP_EACH (topic, d->topics)
        if (strcmp(topic->name, name) == 0)
            return topic;
    return NULL;
}

const struct hp_category *hp_leading_category(const struct hp_diagnosis *d) {
    HP_EACH (category, d->categories)
        if (hp_matters(category))
            return category;
    return NULL;
}

const struct hp_category *hp_idle_category(const struct hp_diagnosis *d) {
    HP_EACH (category, d->categories)
        if (category->traits->idle)
            return category;
    return NULL;
}

static int by_named_cost(const void *left, const void *right) {
    const struct hp_named_cost *a = left, *b = right;
    int order = HP_ORDER(b->cost.value, a->cost.value);
    return order ? order : strcmp(a->name, b->name);
}

static int by_category_cost(const void *left, const void *right) {
    const struct hp_category *a = left, *b = right;
    return by_named_cost(&(struct hp_named_cost){a->name, a->set.cost},
                         &(struct hp_named_cost){b->name, b->set.cost});
}

static void add_cost(hp_named_costs *parts, const char *name, struct hp_cost cost) {
    if (cost.value > 0)
        HP_PUSH(*parts, {name, cost});
}

struct measuring {
    const struct hp_profile *profile;
    const struct hp_rules *rules;
    hp_classification classified;
    struct hp_category *categories; /* one for each of those; zeroed where it gives none */
};

static void measure_category(void *shared, size_t item) {
    const struct measuring *m = shared;
    const struct hp_members *members = &m->classified.at[item];
    const struct hp_traits *traits = hp_traits_in(m->rules, members->category);
    if (members->part || (traits->finding && hp_is_slight(m->profile, &members->functions)))
        return;
    struct hp_category *category = &m->categories[item];
    *category = hp_category_new(m->profile, members->category, &members->functions);
    category->traits = traits;
    /* A thread that waits seems to call whatever the others run meanwhile. */
    if ((m->profile->traits & HP_THREADS_MIXED) && traits->idle)
        category->set.cost.value = category->set.cost.low;
    HP_EACH (part, m->classified)
        if (part->part && strcmp(part->category, members->category) == 0)
            add_cost(&category->parts, part->part,
                     hp_cost_within(&category->set, &part->functions));
    HP_SORT(category->parts, by_named_cost);
}

static void find_categories(struct hp_diagnosis *d, const struct hp_rules *rules) {
    struct measuring m = {d->profile, rules, hp_classify(d->profile, d->matcher, rules), NULL};
    m.categories = HP_NEW(struct hp_category, m.classified.len);
    hp_parallel_each(d->jobs, m.classified.len, measure_category, &m);
    for (struct hp_category *c = m.categories; c < m.categories + m.classified.len; c++) {
        if (c->set.cost.value > 0) {
            hp_categories *list = c->traits->finding ? &d->topics : &d->categories;
            HP_PUSH(*list, *c);
        } else {
            hp_category_free(c);
        }
    }
    free(m.categories);
    hp_classification_free(&m.classified);
    HP_SORT(d->categories, by_category_cost);
    HP_SORT(d->topics, by_category_cost);
}

/* Trying every pair would make the cost quadratic in a user's rules. */
enum { MOST_NESTED = 16 };

static void find_nested(struct hp_category *outer, const struct hp_diagnosis *d) {
    HP_EACH (inner, d->categories)
        if (inner - d->categories.at < MOST_NESTED && strcmp(inner->name, outer->name) != 0)
            add_cost(&outer->nested, inner->name, hp_set_within(&outer->set, &inner->set));
    HP_SORT(outer->nested, by_named_cost);
}

struct hp_category hp_investigate(const struct hp_diagnosis *d,
                                  const struct hp_analysis_options *options, const char *what) {
    hp_ids functions = {0};
    hp_select(d->profile, &options->rules, what, &functions);
    struct hp_category category = hp_category_new(d->profile, what, &functions);
    category.traits = hp_traits_in(&options->rules, what);
    hp_examine(&category, &d->context);
    hp_count_by_rules(d->matcher, &category);
    find_nested(&category, d);
    free(functions.at);
    return category;
}

/* Takes sums indexed by string id, and frees them. Each may be up to `unseen` too low. */
static hp_named_costs costs_by_name(const struct hp_profile *p, hp_weight *sums, hp_weight unseen) {
    hp_named_costs parts = {0};
    for (hp_string_id id = 1; id < p->strings.strings.len; id++)
        if (sums[id] > 0)
            add_cost(&parts, hp_string(p, id).at,
                     hp_cost_between(p, sums[id], sums[id], sums[id] + unseen));
    free(sums);
    HP_SORT(parts, by_named_cost);
    return parts;
}

static void split_by_owner(struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    hp_weight *commands = HP_NEW(hp_weight, p->strings.strings.len);
    hp_weight *modules = HP_NEW(hp_weight, p->strings.strings.len);
    HP_EACH (row, p->rows)
        commands[row->command] += fmax(row->self, 0);
    if (hp_evidence(p)->has_stacks)
        HP_EACH_CHILD (n, p, HP_ROOT)
            if (hp_kind_of(p, p->nodes.at[n].function) == HP_GROUP)
                commands[p->functions.at[p->nodes.at[n].function].key.name] += p->nodes.at[n].total;
    HP_EACH (function, p->functions)
        modules[function->key.module] += fmax(function->self, 0);
    hp_weight unlisted = p->traits & HP_PARTIAL ? p->total : 0;
    d->commands = costs_by_name(p, commands, unlisted);
    d->modules = costs_by_name(p, modules, unlisted);
    if (d->commands.len > 1)
        HP_EACH (c, d->categories)
            c->commands =
                costs_by_name(p, hp_cost_by_command(&c->set), c->set.cost.high - c->set.cost.low);
}

static void examine(void *shared, size_t item) {
    const struct hp_diagnosis *d = shared;
    struct hp_category *category = (struct hp_category *)hp_known_cost_at(d, item);
    hp_examine(category, &d->context);
    if (item < d->categories.len)
        find_nested(category, d);
}

/* A smaller graph is done before a thread has started. */
enum { EDGES_FOR_THREADS = 2000 };

struct hp_diagnosis hp_diagnose(const struct hp_profile *p,
                                const struct hp_analysis_options *options) {
    struct hp_diagnosis d = {p, hp_matcher_new(p), hp_context_new(p, &options->app),
                             .category_of = HP_NEW(const char *, p->functions.len)};
    d.origins_in_packages = d.context.packages_stand_in;
    d.jobs = p->edges.len < EDGES_FOR_THREADS ? 1 : options->jobs;
    find_categories(&d, &options->rules);
    hp_parallel_each(d.jobs, d.categories.len + d.topics.len, examine, &d);
    HP_EACH (category, d.categories) {
        hp_count_by_rules(d.matcher, category);
        HP_EACH (f, category->set.members)
            d.category_of[*f] = d.category_of[*f] ? d.category_of[*f] : category->name;
    }
    HP_EACH (topic, d.topics)
        hp_count_by_rules(d.matcher, topic);
    split_by_owner(&d);
    d.requests = hp_find_requests(p, &d.context, d.categories.at, d.categories.len);
    d.sites = hp_find_counted_sites(p);
    return d;
}

static void free_categories(hp_categories *categories) {
    HP_EACH (category, *categories)
        hp_category_free(category);
    free(categories->at);
}

void hp_diagnosis_free(struct hp_diagnosis *d) {
    hp_function_findings_free(&d->findings);
    free_categories(&d->categories);
    free_categories(&d->topics);
    hp_requests_free(&d->requests);
    free(d->sites.at);
    free(d->doubts.everywhere.at);
    free(d->doubts.of_run.at);
    hp_interner_free(&d->doubts.reasons);
    free(d->category_of);
    free(d->imported);
    free(d->commands.at);
    free(d->modules.at);
    hp_context_free(&d->context);
    hp_matcher_free(d->matcher);
}

bool hp_is_editable(const struct hp_diagnosis *d, hp_function_id f) {
    return d->context.yours[f] ||
           (d->context.packages_stand_in && hp_kind_of(d->profile, f) == HP_PYTHON &&
            hp_path_place(hp_file_of(d->profile, f)).owner == HP_OWNER_USER);
}

const struct hp_function_cost *hp_main_call_of(const struct hp_diagnosis *d,
                                               const struct hp_category *c) {
    const struct hp_function_cost *row = hp_named(&c->blame, HP_PROVEN);
    if (!row || !hp_is_editable(d, row->function))
        row = hp_named(&c->origins, HP_PROVEN);
    return row && row->site ? row : NULL;
}
