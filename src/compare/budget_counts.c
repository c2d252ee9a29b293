#include "compare/budget_counts.h"

#include "analyze/requests/missed.h"
#include "analyze/requests/narrow.h"
#include "base/sort.h"

static const struct hp_diagnosis *counted_in(const struct hp_analysis *analysis) {
    HP_EACH (d, analysis->diagnoses)
        if (d->profile->traits & HP_HAS_COUNTS)
            return d;
    return NULL;
}

/* The name may be followed by a colon and more. No category has an @ in its name. */
static bool find_tally(const struct hp_budget *budget, struct hp_tally *tally) {
    struct hp_str rest = hp_str(budget->what), word = hp_str_field(&rest, ':');
    for (int i = 0; i < HP_TALLY_COUNT; i++) {
        *tally = hp_tallies[i];
        if (hp_str_is(word, tally->name))
            return true;
    }
    bool of_calls = hp_str_skip(&word, "calls@");
    *tally = hp_calls_tally(word);
    return of_calls;
}

bool hp_limits_counts(const struct hp_check *check, const struct hp_budget *budget) {
    if (!find_tally(budget, &(struct hp_tally){0}))
        return false;
    return budget->quantity == HP_UNITLESS || counted_in(check->analysis);
}

/* `request` is NULL for the whole run. */
static struct hp_averaged_sites sites_of(const struct hp_diagnosis *d,
                                         const struct hp_request *request) {
    return request ? (struct hp_averaged_sites){&request->sites, fmax(request->count, 1)}
                   : (struct hp_averaged_sites){&d->sites, 1};
}

/* Requests that never ended may have been any number, so their calls prove nothing about one. */
static struct hp_span measure(const struct hp_diagnosis *d, const struct hp_request *request,
                              struct hp_tally tally, hp_names *why) {
    struct hp_averaged_sites run = sites_of(d, request);
    double sum = request && request->count <= 0 ? 0 : hp_tally_of(run.sites, tally);
    double most = sum + hp_may_lack(d, request, tally, why);
    return (struct hp_span){sum / run.count, sum / run.count, most / run.count};
}

static void add_reasons(hp_buffer *text, const char *prefix, const hp_names *reasons) {
    struct hp_interner said = {0};
    HP_EACH (reason, *reasons) {
        size_t known = said.strings.len;
        if (hp_intern(&said, hp_str(*reason)) == known)
            hp_buffer_printf(text, "%s%s%s", text->len ? "; " : "", prefix, *reason);
    }
    hp_interner_free(&said);
}

static char *explain(const struct hp_outcome *outcome, const hp_names *now,
                     const hp_names *earlier) {
    hp_buffer text = {0};
    if (outcome->is_new)
        hp_buffer_printf(&text, "the request is new");
    add_reasons(&text, "", now);
    add_reasons(&text, "in the baseline, ", earlier);
    if (!text.len)
        hp_buffer_printf(&text, "the growth may be no more than the baselines differ");
    return text.at;
}

static struct hp_outcome judge(const struct hp_check *check, const struct hp_budget *budget,
                               const struct hp_diagnosis *d, const struct hp_request *request) {
    struct hp_outcome outcome = {
        budget,          d->profile,         .seen = true,  .caller = HP_NONE, .origin = HP_NONE,
        .counted = true, .request = request, .diagnosis = d};
    find_tally(budget, &outcome.tally);
    hp_names now = {0}, earlier = {0};
    outcome.measured = measure(d, request, outcome.tally, &now);
    struct hp_averaged_sites last = {0};
    hp_spans before = {0};
    for (size_t i = 0; budget->growth && i < check->baseline_count; i++) {
        const struct hp_diagnosis *base = counted_in(check->baselines[i]);
        const struct hp_request *same =
            request ? hp_request_named(&base->requests, request->name) : NULL;
        if (request && !(same && same->count > 0))
            continue;
        last = sites_of(base, same);
        HP_PUSH(before, measure(base, same, outcome.tally, &earlier));
    }
    outcome.is_new = budget->growth && !before.len;
    if (outcome.is_new)
        outcome.measured = (struct hp_span){0, 0, outcome.measured.high > 0 ? INFINITY : 0};
    else if (budget->growth)
        outcome.measured = hp_growth(outcome.measured, &before, budget->quantity == HP_RELATIVE);
    outcome.result = hp_judge(outcome.measured, budget->limit);
    outcome.site = hp_grown_site(last, sites_of(d, request), outcome.tally);
    outcome.why = outcome.result == HP_UNDECIDED ? explain(&outcome, &now, &earlier) : NULL;
    free(before.at);
    free(now.at);
    free(earlier.at);
    return outcome;
}

static bool check_usage(const struct hp_check *check, const struct hp_budget *budget,
                        struct hp_error *err) {
    struct hp_tally tally;
    find_tally(budget, &tally);
    if (!hp_is_operation(tally.operations[0]))
        return hp_fail_usage(err, "--max %s: name an operation, as in calls@cache=5", budget->text);
    bool in_bytes = budget->quantity == HP_AMOUNT && strcmp(budget->unit, "bytes") == 0;
    if (budget->quantity != HP_UNITLESS && budget->quantity != HP_RELATIVE &&
        !(tally.in_bytes ? in_bytes : budget->quantity == HP_CALLS))
        return hp_fail_usage(err,
                             "--max %s: write a count or its growth, as in queries=20, "
                             "copies=+0, bytes=50kB or bytes=+10%%",
                             budget->text);
    bool counted = counted_in(check->analysis);
    for (size_t i = 0; budget->growth && i < check->baseline_count; i++)
        counted = counted && counted_in(check->baselines[i]);
    return counted ||
           hp_fail_usage(err, "--max %s: only `hotpickle record` counts that", budget->text);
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
    bool any_ended = false;
    HP_EACH (request, d->requests) {
        any_ended = any_ended || request->count > 0;
        if ((request->count > 0 || request->unended) &&
            (!colon || hp_request_fits(colon + 1, request->name)))
            HP_PUSH(all, judge(check, budget, d, request));
    }
    if (!all.len && colon)
        return hp_fail_usage(err, "--max %s: %s matches no request; * stands for any text",
                             budget->text, colon + 1);
    if (!any_ended && !colon)
        HP_PUSH(all, judge(check, budget, d, NULL));
    HP_SORT(all, by_amount);
    HP_EACH (outcome, all)
        if (outcome == all.at || outcome->result != HP_HOLDS)
            HP_PUSH(*outcomes, *outcome);
    free(all.at);
    return true;
}
