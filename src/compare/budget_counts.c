#include "compare/budget_counts.h"

#include "analyze/requests/narrow.h"
#include "base/sort.h"

static const struct hp_diagnosis *counted_in(const struct hp_analysis *analysis) {
    HP_EACH (d, analysis->diagnoses)
        if (d->profile->traits & HP_HAS_COUNTS)
            return d;
    return NULL;
}

bool hp_limits_counts(const struct hp_check *check, const struct hp_budget *budget) {
    if (!hp_tally_named(budget->what, &(enum hp_tally){0}))
        return false;
    return budget->quantity == HP_UNITLESS || counted_in(check->analysis);
}

/* `request` is NULL for the whole run. */
static struct hp_averaged_sites sites_of(const struct hp_diagnosis *d,
                                         const struct hp_request *request) {
    return request ? (struct hp_averaged_sites){&request->sites, request->count}
                   : (struct hp_averaged_sites){&d->sites, 1};
}

static struct hp_outcome judge(const struct hp_check *check, const struct hp_budget *budget,
                               const struct hp_diagnosis *d, const struct hp_request *request) {
    struct hp_outcome outcome = {
        budget, d->profile, .seen = true, .caller = HP_NONE, .origin = HP_NONE, .request = request};
    hp_tally_named(budget->what, &outcome.tally);
    outcome.counted = true;
    struct hp_averaged_sites now = sites_of(d, request), last = {0};
    double amount = hp_tally_of(now.sites, outcome.tally) / now.count;
    outcome.measured = (struct hp_span){amount, amount, amount};
    hp_spans before = {0};
    for (size_t i = 0; budget->growth && i < check->baseline_count; i++) {
        const struct hp_diagnosis *base = counted_in(check->baselines[i]);
        const struct hp_request *same =
            request ? hp_request_named(&base->requests, request->name) : NULL;
        if (request && !(same && same->count > 0))
            continue;
        last = sites_of(base, same);
        double was = hp_tally_of(last.sites, outcome.tally) / last.count;
        HP_PUSH(before, {was, was, was});
    }
    outcome.is_new = budget->growth && !before.len;
    if (outcome.is_new)
        outcome.measured = (struct hp_span){0, 0, amount > 0 ? INFINITY : 0};
    else if (budget->growth)
        outcome.measured = hp_growth(outcome.measured, &before, budget->quantity == HP_RELATIVE);
    outcome.result = hp_judge(outcome.measured, budget->limit);
    outcome.site = hp_grown_site(last, now, outcome.tally);
    free(before.at);
    return outcome;
}

static bool check_usage(const struct hp_check *check, const struct hp_budget *budget,
                        struct hp_error *err) {
    enum hp_tally tally = HP_QUERIES;
    hp_tally_named(budget->what, &tally);
    bool in_bytes = budget->quantity == HP_AMOUNT && strcmp(budget->unit, "bytes") == 0;
    if (budget->quantity != HP_UNITLESS && budget->quantity != HP_RELATIVE &&
        !(tally == HP_PICKLED_BYTES ? in_bytes : budget->quantity == HP_CALLS))
        return hp_fail_usage(err,
                             "--max %s: write a count or its growth, as in queries=20, "
                             "copies=+0, bytes=50kB or bytes=+10%%",
                             budget->text);
    bool counted = counted_in(check->analysis);
    for (size_t i = 0; budget->growth && i < check->baseline_count; i++)
        counted = counted && counted_in(check->baselines[i]);
    return counted || hp_fail_usage(err, "--max %s: only `hotpickle record --sample` counts that",
                                    budget->text);
}

static int by_amount(const void *left, const void *right) {
    const struct hp_outcome *a = left, *b = right;
    int order = HP_ORDER(b->result, a->result);
    order = order ? order : HP_ORDER(b->measured.value, a->measured.value);
    return order ? order : HP_ORDER(a->request, b->request);
}

bool hp_check_counts(const struct hp_check *check, const struct hp_budget *budget,
                     hp_outcomes *outcomes, struct hp_error *err) {
    if (!check_usage(check, budget, err))
        return false;
    const struct hp_diagnosis *d = counted_in(check->analysis);
    const char *colon = strchr(budget->what, ':');
    hp_outcomes all = {0};
    HP_EACH (request, d->requests)
        if (request->count > 0 && (!colon || hp_request_fits(colon + 1, request->name)))
            HP_PUSH(all, judge(check, budget, d, request));
    if (!all.len && colon)
        return hp_fail_usage(err, "--max %s: %s matches no request; * stands for any text",
                             budget->text, colon + 1);
    if (!all.len)
        HP_PUSH(all, judge(check, budget, d, NULL));
    HP_SORT(all, by_amount);
    HP_EACH (outcome, all)
        if (outcome == all.at || outcome->result != HP_HOLDS)
            HP_PUSH(*outcomes, *outcome);
    free(all.at);
    return true;
}
