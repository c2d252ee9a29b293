#include "analyze/explanation.h"

#include "analyze/callers/callers.h"
#include "analyze/source/site.h"
#include "rules/classify.h"

/* How many rows of each list get their line of source. */
enum { SITES = 5 };

static bool has(const struct hp_diagnosis *d, const struct hp_rules *rules, const char *what) {
    hp_ids found = {0};
    hp_select(d->profile, rules, what, &found);
    free(found.at);
    return found.len > 0;
}

static const struct hp_diagnosis *where_found(const struct hp_analysis *analysis,
                                              const struct hp_rules *rules, const char *what) {
    if (analysis->joined && has(analysis->joined, rules, what))
        return analysis->joined;
    HP_EACH (d, analysis->ranked)
        if (has(*d, rules, what))
            return *d;
    return NULL;
}

static void list_members(struct hp_explanation *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    hp_weight lost = hp_lost_weight(p);
    HP_EACH (f, e->subject.set.members) {
        const struct hp_function *function = &p->functions.at[*f];
        struct hp_function_cost member = hp_function_cost(
            *f, hp_cost_seen(p, fmax(fmax(function->total, function->self), 0), lost));
        member.calls = function->calls;
        member.cost.certainty = function->scaled ? HP_ESTIMATE : member.cost.certainty;
        HP_PUSH(e->members, member);
    }
    hp_sort_function_costs(&e->members);
}

/* Edges from several members can be on one stack together, so their sum is only the most. */
static void list_callees(struct hp_explanation *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    const bool *is_member = e->subject.set.is_member;
    hp_weight lost = hp_lost_weight(p);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        hp_weight sum = 0, largest = 0;
        double calls = 0;
        HP_EACH_CALLER (edge, p, f) {
            if (is_member[edge->caller] && !is_member[f]) {
                sum += fmax(edge->total, 0);
                largest = fmax(largest, edge->total);
                calls += edge->calls;
            }
        }
        if (sum <= 0 && !(calls > 0))
            continue;
        sum = fmin(sum, p->functions.at[f].total);
        struct hp_function_cost callee =
            hp_function_cost(f, hp_evidence(p)->called_by_several(p, f, sum, largest, lost));
        callee.calls = calls;
        callee.cost.certainty = p->functions.at[f].scaled ? HP_ESTIMATE : callee.cost.certainty;
        HP_PUSH(e->callees, callee);
    }
    hp_sort_function_costs(&e->callees);
}

static void find_sites(const struct hp_profile *p, hp_function_costs *rows, const hp_names *roots) {
    for (size_t i = 0; i < rows->len && i < SITES; i++) {
        struct hp_function_cost *row = &rows->at[i];
        row->site = hp_site_new(p, row->function, row->next, row->line, roots);
    }
}

struct hp_explanation *hp_explain(const struct hp_analysis *analysis,
                                  const struct hp_analysis_options *options, const char *what,
                                  struct hp_error *err) {
    const struct hp_diagnosis *d = where_found(analysis, &options->rules, what);
    if (!d && !hp_is_category(&options->rules, what)) {
        hp_fail_usage(err,
                      "%s is no category, and no function matches it; hotpickle top lists the "
                      "functions, and * stands for any text",
                      what);
        return NULL;
    }
    d = d ? d : hp_main_diagnosis(analysis);
    struct hp_explanation *e = HP_NEW(struct hp_explanation, 1);
    *e = (struct hp_explanation){analysis, d, hp_category_named(d, what),
                                 .subject = hp_investigate(d, options, what),
                                 .warnings = hp_warnings_copy(&analysis->warnings)};
    if (hp_is_hidden(d->profile, what))
        hp_warn(&e->warnings, "not-visible",
                "%s can run in native code, which this profile cannot see into; hotpickle record "
                "--native can",
                what);
    if (analysis->diagnoses.len > (d == analysis->joined ? 2 : 1))
        hp_warn(&e->warnings, "profiles-left-out",
                "the inputs measure different things; only %s %s is explained",
                hp_method_name(d->profile->measure.method), d->profile->measure.unit);
    list_members(e);
    list_callees(e);
    e->paths = hp_heaviest_paths(&e->subject.set);
    if (options->find_sites) {
        find_sites(d->profile, &e->subject.blame, &options->source_roots);
        find_sites(d->profile, &e->subject.origins, &options->source_roots);
        if (!e->category)
            find_sites(d->profile, &e->members, &options->source_roots);
    }
    return e;
}

void hp_explanation_free(struct hp_explanation *explanation) {
    if (!explanation)
        return;
    hp_category_free(&explanation->subject);
    hp_function_costs_free(&explanation->members);
    hp_function_costs_free(&explanation->callees);
    hp_call_paths_free(&explanation->paths);
    hp_warnings_clear(&explanation->warnings);
    free(explanation);
}
