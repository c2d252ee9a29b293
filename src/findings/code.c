/* Leads from the call graph. */
#include "base/parallel.h"
#include "findings/sources.h"
#include "model/path.h"

enum { MOST_IN_LIBRARIES = 3, DEEPEST_LIBRARY = 3, MAX_HOPS = 12 };

/* With these parts of its caller's score, a library's function comes before it, or after it. */
static const double CONCENTRATED = 0.25, NOTABLE = 0.08;

/* A library is searched when a lead's work in it is this share of the total. */
static const double IN_LIBRARY = 0.15;

/* Without Python, nothing is the user's, and a category's own functions are told as that. */
static bool speaks_for_itself(const struct hp_search *search, hp_function_id f) {
    const struct hp_diagnosis *d = search->diagnosis;
    return !d->category_of[f] || d->context.yours[f] ||
           (hp_is_module(d->profile, f) && d->context.standing[f] != HP_LIBRARY);
}

/* Following a suspect takes a pass over the call graph. */
static bool is_worth_following(const struct hp_profile *p, const hp_suspects *all,
                               const struct hp_suspect *suspect) {
    return suspect == all->at || (suspect->score >= all->at[0].score * HP_WORTH_ADDING &&
                                  hp_share(p, fmax(hp_total_of(p, suspect->function),
                                                   suspect->work)) >= HP_LEAST_FINDING);
}

struct following {
    const struct hp_diagnosis *diagnosis;
    const struct hp_work *work;
    const struct hp_suspect *suspects;
    struct hp_lead *leads;
};

static void follow(void *shared, size_t item) {
    const struct following *f = shared;
    f->leads[item] = hp_follow(f->diagnosis, f->work, &f->suspects[item]);
}

static void follow_suspects(struct hp_search *search, const struct hp_work *work) {
    hp_suspects suspects = hp_rank_suspects(search->diagnosis, work);
    struct hp_suspect chosen[HP_MOST_FINDINGS];
    size_t count = 0;
    HP_EACH (suspect, suspects)
        if (count < HP_MOST_FINDINGS && speaks_for_itself(search, suspect->function) &&
            is_worth_following(work->profile, &suspects, suspect))
            chosen[count++] = *suspect;
    free(suspects.at);
    HP_RESERVE(search->leads, search->leads.len + count);
    struct following following = {search->diagnosis, work, chosen,
                                  search->leads.at + search->leads.len};
    hp_parallel_each(search->diagnosis->jobs, count, follow, &following);
    search->leads.len += count;
}

void hp_leads_in_your_code(struct hp_search *search) {
    follow_suspects(search, &search->work);
}

void hp_leads_in_any_package(struct hp_search *search) {
    struct hp_work work = hp_work_new(search->diagnosis, "*");
    follow_suspects(search, &work);
    hp_work_free(&work);
}

/* Such a package is seldom at fault, so how it is used is the likelier cause. */
static bool is_well_known(const struct hp_profile *p, hp_function_id f) {
    return hp_path_place(hp_path_place(hp_file_of(p, f)).relative).owner == HP_OWNER_PACKAGE;
}

/* Whether the function calls the very library whose job its category is, as when it parses YAML or
 * runs a query. That library is then doing what it was asked to. */
static bool asks_for_it(const struct hp_profile *p, const struct hp_lead *lead,
                        struct hp_str package) {
    const struct hp_category *c = lead->finding.category;
    if (!c)
        return false;
    if (c->traits->runs_modules || hp_row_of(&c->blame, lead->finding.at.function))
        return true;
    if (hp_row_of(&c->blame, lead->call.callee) && is_well_known(p, lead->call.callee))
        return true;
    HP_EACH (f, c->set.members)
        if (hp_str_same(hp_package_of(p, *f), package))
            return true;
    return false;
}

/* The package that the lead's time goes into, perhaps through the standard library; or empty. */
static struct hp_str package_beneath(const struct hp_work *work, const struct hp_lead *lead) {
    const struct hp_profile *p = work->profile;
    struct hp_edge call = lead->call;
    for (int hop = 0; hop < MAX_HOPS && call.callee != HP_NONE && !work->editable[call.callee] &&
                      hp_share(p, call.total) >= IN_LIBRARY;
         hop++) {
        struct hp_str package = hp_package_of(p, call.callee);
        if (package.len)
            return asks_for_it(p, lead, package) ? hp_str("") : package;
        hp_calls calls = hp_calls_of(work, call.callee);
        call = calls.len ? calls.at[0] : (struct hp_edge){.callee = HP_NONE};
        free(calls.at);
    }
    return hp_str("");
}

/* False unless the library's function runs mostly beneath that function of the user's. */
static bool place_beneath(const struct hp_diagnosis *d, hp_function_id yours,
                          struct hp_lead *lead) {
    const struct hp_function_set *set = &lead->set;
    struct hp_callers callers = hp_find_callers(set, &d->context);
    const struct hp_function_cost *origin = hp_named(&callers.origins, HP_POSSIBLE);
    bool beneath = origin && origin->function == yours && origin->cost.value >= set->cost.value / 3;
    if (beneath) {
        lead->finding.your_code = *origin;
        lead->finding.your_code.cost = hp_cost_part_of(origin->cost, lead->finding.at.cost);
    }
    hp_callers_free(&callers);
    return beneath;
}

/* Adds the leads in `package`, if the best of them has the score `least`. */
static void add_leads_in(struct hp_search *search, const struct hp_work *work,
                         struct hp_str package, hp_function_id yours, double least) {
    const struct hp_diagnosis *d = search->diagnosis;
    hp_suspects suspects = hp_rank_suspects(d, work);
    size_t left = MOST_IN_LIBRARIES;
    HP_EACH (suspect, suspects) {
        hp_function_id f = suspect->function;
        if (hp_is_module(d->profile, f) || !hp_str_same(hp_package_of(d->profile, f), package))
            continue;
        if (suspect->score < least)
            break;
        struct hp_lead lead = hp_follow(d, work, suspect);
        if (place_beneath(d, yours, &lead)) {
            HP_PUSH(search->leads, lead);
            least = fmin(least, suspect->score / 10);
        } else {
            hp_set_free(&lead.set);
        }
        if (--left == 0)
            break;
    }
    free(suspects.at);
}

/* Goes from package to package for as long as one function there stands out. That one then comes
 * before its caller, whose line it shows anyway. */
static void descend(struct hp_search *search, size_t from, hp_buffer *packages) {
    hp_function_id yours = search->leads.at[from].finding.at.function;
    struct hp_str package = package_beneath(&search->work, &search->leads.at[from]);
    for (int depth = 0;
         depth < DEEPEST_LIBRARY && package.len && !hp_glob(hp_buffer_str(packages).at, package);
         depth++) {
        hp_buffer_printf(packages, "%s%.*s", packages->len ? "|" : "", HP_STR_ARG(package));
        struct hp_work work = hp_work_new(search->diagnosis, packages->at);
        size_t first = search->leads.len;
        add_leads_in(search, &work, package, yours, search->leads.at[from].finding.score * NOTABLE);
        package = hp_str("");
        struct hp_function_finding *above = &search->leads.at[from].finding;
        double best = first < search->leads.len ? search->leads.at[first].finding.score : 0;
        if (best > 0 &&
            best >= above->score *
                        (is_well_known(work.profile, search->leads.at[first].finding.at.function)
                             ? 2
                             : 1) *
                        CONCENTRATED) {
            bool runs_once = work.profile->functions.at[above->at.function].calls == 1;
            above->score = fmin(above->score, best * (runs_once ? NOTABLE / 2 : CONCENTRATED));
            package = package_beneath(&work, &search->leads.at[first]);
            from = first;
        }
        hp_work_free(&work);
    }
}

void hp_leads_in_libraries(struct hp_search *search) {
    /* With --app, the user has said what they can change. */
    if (search->options->app.len || search->diagnosis->context.packages_stand_in)
        return;
    hp_buffer packages = {0};
    double best = search->leads.len ? search->leads.at[0].finding.score : 0;
    for (size_t i = 0, yours = search->leads.len; i < yours; i++)
        if (!search->leads.at[i].only_calls && search->leads.at[i].finding.score >= best * NOTABLE)
            descend(search, i, &packages);
    free(packages.at);
}
