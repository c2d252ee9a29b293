#include "analyze/analysis.h"

#include "advice/advice.h"
#include "analyze/callers/callers.h"
#include "analyze/flaws.h"
#include "analyze/native/combine.h"
#include "analyze/source/site.h"
#include "rules/classify.h"

/* Below this share, a category is listed but is not the verdict. */
static const double MATTERS = 0.05;

/* The interpreter's own start and end take about this long, and would be a tiny script's verdict.
 */
enum { NEGLIGIBLE_NS = 200000 };

const struct hp_category *hp_category_named(const struct hp_diagnosis *d, const char *name) {
    HP_EACH (category, d->categories)
        if (strcmp(category->name, name) == 0)
            return category;
    return NULL;
}

bool hp_matters(const struct hp_category *category) {
    return strcmp(category->name, "wait") != 0 &&
           !(hp_is_timed(category->set.profile) && category->set.cost.value < NEGLIGIBLE_NS) &&
           hp_share(category->set.profile, category->set.cost.value) >= MATTERS;
}

const struct hp_category *hp_verdict(const struct hp_diagnosis *d) {
    HP_EACH (category, d->categories)
        if (hp_matters(category))
            return category;
    return NULL;
}

const struct hp_named_cost *hp_nested_in(const struct hp_category *outer, const char *inner) {
    HP_EACH (part, outer->nested)
        if (strcmp(part->name, inner) == 0)
            return part;
    return NULL;
}

const struct hp_diagnosis *hp_main_diagnosis(const struct hp_analysis *analysis) {
    return analysis->joined ? analysis->joined : &analysis->diagnoses.at[0];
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

static void add_part(hp_named_costs *parts, const char *name, struct hp_cost cost) {
    if (cost.value > 0)
        HP_PUSH(*parts, {name, cost});
}

static void find_categories(struct hp_diagnosis *d, const struct hp_rules *rules) {
    hp_classification classified = hp_classify(d->profile, d->matcher, rules);
    HP_EACH (members, classified) {
        if (members->part)
            continue;
        struct hp_category category = {.name = members->category,
                                       .set = hp_set_new(d->profile, &members->functions)};
        /* A thread that waits seems to call whatever the others run meanwhile. */
        if ((d->profile->traits & HP_THREADS_MIXED) && strcmp(category.name, "wait") == 0)
            category.set.cost.value = category.set.cost.low;
        HP_EACH (part, classified)
            if (part->part && strcmp(part->category, members->category) == 0)
                add_part(&category.parts, part->part,
                         hp_cost_within(&category.set, &part->functions));
        HP_SORT(category.parts, by_named_cost);
        if (category.set.cost.value > 0)
            HP_PUSH(d->categories, category);
        else
            hp_category_free(&category);
    }
    hp_classification_free(&classified);
    HP_SORT(d->categories, by_category_cost);
}

static void find_nested(struct hp_category *outer, const struct hp_diagnosis *d) {
    HP_EACH (inner, d->categories)
        if (strcmp(inner->name, outer->name) != 0)
            add_part(&outer->nested, inner->name, hp_set_within(&outer->set, &inner->set));
    HP_SORT(outer->nested, by_named_cost);
}

struct hp_category hp_investigate(const struct hp_diagnosis *d,
                                  const struct hp_analysis_options *options, const char *what) {
    hp_ids functions = {0};
    hp_select(d->profile, &options->rules, what, &functions);
    struct hp_category category = {.name = what, .set = hp_set_new(d->profile, &functions)};
    struct hp_context context = hp_context_new(d->profile, &options->app);
    hp_examine(&category, &context);
    find_nested(&category, d);
    hp_context_free(&context);
    free(functions.at);
    return category;
}

/* Takes sums indexed by string id, and frees them. Each may be up to `unseen` too low. */
static hp_named_costs costs_by_name(const struct hp_profile *p, hp_weight *sums, hp_weight unseen) {
    hp_named_costs parts = {0};
    for (hp_string_id id = 1; id < p->strings.strings.len; id++)
        if (sums[id] > 0)
            add_part(&parts, hp_string(p, id).at,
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
    if (p->measure.evidence == HP_STACKS)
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

static struct hp_diagnosis diagnose(const struct hp_profile *p,
                                    const struct hp_analysis_options *options, bool paired,
                                    hp_warnings *warnings) {
    struct hp_diagnosis d = {p, hp_matcher_new(p),
                             .category_of = HP_NEW(const char *, p->functions.len)};
    struct hp_context context = hp_context_new(p, &options->app);
    d.origins_in_packages = context.packages_stand_in;
    find_categories(&d, &options->rules);
    HP_EACH (category, d.categories) {
        hp_examine(category, &context);
        find_nested(category, &d);
        HP_EACH (f, category->set.members)
            d.category_of[*f] = d.category_of[*f] ? d.category_of[*f] : category->name;
    }
    split_by_owner(&d);
    hp_warn_about_flaws(&d, &context, paired, warnings);
    if (options->find_sites)
        hp_find_sites(&d, &options->source_roots, warnings);
    hp_context_free(&context);
    return d;
}

struct hp_analysis *hp_analyze(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options) {
    struct hp_analysis *analysis = HP_NEW(struct hp_analysis, 1);
    analysis->loaded = loaded;
    analysis->warnings = hp_warnings_copy(&loaded->warnings);
    bool has_python = false;
    HP_EACH (p, loaded->profiles)
        has_python = has_python || hp_has_kind(*p, HP_PYTHON);
    HP_EACH (p, loaded->profiles)
        HP_PUSH(analysis->diagnoses, diagnose(*p, options, has_python, &analysis->warnings));
    struct hp_profile *joined = hp_combine(analysis);
    if (joined) {
        hp_warnings said_already = {0};
        analysis->joined = HP_NEW(struct hp_diagnosis, 1);
        *analysis->joined = diagnose(joined, options, true, &said_already);
        hp_warnings_clear(&said_already);
    }
    hp_advise(analysis, &options->rules);
    return analysis;
}

static void free_diagnosis(struct hp_diagnosis *d) {
    HP_EACH (category, d->categories)
        hp_category_free(category);
    free(d->categories.at);
    free(d->category_of);
    free(d->commands.at);
    free(d->modules.at);
    hp_matcher_free(d->matcher);
}

void hp_analysis_free(struct hp_analysis *analysis) {
    if (!analysis)
        return;
    HP_EACH (row, analysis->combined)
        hp_combined_free(row);
    HP_EACH (d, analysis->diagnoses)
        free_diagnosis(d);
    if (analysis->joined) {
        free_diagnosis(analysis->joined);
        hp_profile_free((struct hp_profile *)analysis->joined->profile);
    }
    hp_warnings_clear(&analysis->warnings);
    free(analysis->joined);
    free(analysis->combined.at);
    free(analysis->diagnoses.at);
    free(analysis);
}
