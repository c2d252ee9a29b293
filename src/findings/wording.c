#include "findings/wording.h"

#include "advice/imports.h"

enum { FAN_OUT = 2, WIDE_FAN_OUT = 20, PACKAGES_NAMED = 3 };

static const double ALL_OF_IT = 0.98;

struct hp_phrase hp_describe_calls(const struct hp_category *category) {
    double outer = category->outer_calls, each = category->calls / outer;
    const struct hp_traits *traits = category->traits;
    if (isnan(each) || !traits->calls)
        return hp_phrase("%s", "");
    const char *noun = outer == 1 ? traits->call : traits->calls;
    if (each < 2 || !traits->inner_calls)
        return hp_phrase("%s %s", hp_count(outer).at, noun);
    return hp_phrase("%s %s with %s %s%s", hp_count(outer).at, noun, hp_count(each).at,
                     traits->inner_calls, outer == 1 ? "" : " each");
}

/* Objects in a copy say how large it is. The inner calls of a parser say little. */
static struct hp_phrase count_of(const struct hp_category *c) {
    bool has_own_word = c->traits->inner_calls &&
                        strcmp(c->traits->inner_calls, hp_traits_of("")->inner_calls) != 0;
    return has_own_word || !c->traits->calls
               ? hp_describe_calls(c)
               : hp_phrase("%s %s", hp_count(c->outer_calls).at, c->traits->calls);
}

static struct hp_phrase activity_of(const struct hp_category *c) {
    return c->traits->activity ? hp_phrase("%s", c->traits->activity) : hp_phrase("in %s", c->name);
}

/* "52.1% of the time", with any bounds after it. */
static struct hp_phrase share_of_all(const struct hp_profile *p, struct hp_cost cost) {
    struct hp_phrase words = hp_cost_in_words(p, cost);
    const char *bounds = strstr(words.at, " (");
    const char *whole = p->measure.method == HP_RETAINED || strcmp(p->measure.unit, "bytes") == 0
                            ? "the memory"
                            : "the time";
    return hp_phrase("%.*s of %s%s", bounds ? (int)(bounds - words.at) : (int)strlen(words.at),
                     words.at, whole, bounds ? bounds : "");
}

static struct hp_phrase calls(double count) {
    return count == 1 ? hp_phrase("one call") : hp_phrase("%s calls", hp_count(count).at);
}

/* Which import loads which package is not known, so only a function with most imports gets these.
 */
static void add_packages(hp_buffer *out, const struct hp_diagnosis *d,
                         const struct hp_function_finding *finding) {
    const struct hp_profile *p = d->profile;
    if (!hp_stands_for_category(finding))
        return;
    hp_packages packages = hp_heavy_packages(d);
    for (size_t i = 0; i < packages.len && i < PACKAGES_NAMED; i++)
        hp_buffer_printf(out, "%s%s %s", i ? ", " : "; the heaviest imports are ",
                         hp_fit(hp_str(packages.at[i].name), 40).at,
                         hp_cost_in_brief(p, hp_cost_seen(p, packages.at[i].weight, 0)).at);
    hp_packages_free(&packages);
}

/* The category's counts are this function's only if it has nearly all of the category. */
static void add_counts(hp_buffer *out, const struct hp_diagnosis *d, const struct hp_lead *lead) {
    const struct hp_category *c = lead->finding.category;
    const struct hp_function_cost *at = &lead->finding.at,
                                  *direct = hp_row_of(&c->blame, at->function);
    const struct hp_profile *p = c->set.profile;
    double own_calls = p->functions.at[at->function].calls;
    if (c->traits->runs_modules)
        add_packages(out, d, &lead->finding);
    else if (lead->only_calls && lead->call.calls > 0)
        hp_buffer_printf(out, ", in %s of %s", calls(lead->call.calls).at,
                         hp_callee_name(p, lead->call.callee).at);
    else if (lead->only_calls && lead->call.callee != HP_NONE)
        hp_buffer_printf(out, ", through %s", hp_callee_name(p, lead->call.callee).at);
    else if (at->cost.value >= c->set.cost.value * ALL_OF_IT && c->outer_calls > 1 &&
             count_of(c).at[0])
        hp_buffer_printf(out, ": %s", count_of(c).at);
    else if (direct && direct->calls > 0 && direct->cost.value >= at->cost.value * 0.9 &&
             hp_kind_of(p, direct->next) <= HP_BUILTIN)
        hp_buffer_printf(out, ", in %s of %s", calls(direct->calls).at,
                         hp_callee_name(p, direct->next).at);
    else if (own_calls > 1)
        hp_buffer_printf(out, ", in %s", calls(own_calls).at);
}

/* Queries in a loop show in the run's count, even where several functions share them. */
static void add_count_of_all(hp_buffer *out, const struct hp_function_finding *finding) {
    const struct hp_category *c = finding->category;
    if (finding->first_of_category && c->traits->counts.len && c->outer_calls > 1 &&
        finding->at.cost.value < c->set.cost.value * ALL_OF_IT)
        hp_buffer_printf(out, ". The whole run has %s %s", hp_count(c->outer_calls).at,
                         c->traits->calls);
}

static void add_fan_out(hp_buffer *out, const struct hp_profile *p, const struct hp_lead *lead) {
    double own_calls = p->functions.at[lead->finding.at.function].calls,
           each = lead->call.calls / own_calls;
    if (own_calls > 1 && each >= FAN_OUT)
        hp_buffer_printf(out, ", about %s for each of its %s", hp_count(each).at,
                         calls(own_calls).at);
}

static void add_own_code(hp_buffer *out, const struct hp_profile *p, const struct hp_lead *lead) {
    const struct hp_function_cost *at = &lead->finding.at;
    double own_calls = p->functions.at[at->function].calls;
    hp_buffer_printf(out, "spends %s in its own %s", share_of_all(p, at->cost).at,
                     p->measure.method == HP_LINES ? "lines and what they call" : "code");
    if (own_calls == 1)
        hp_buffer_printf(out, ": %s in one call", hp_amount(p, at->cost.value).at);
    else if (own_calls > 1)
        hp_buffer_printf(out, ": %s of %s each", calls(own_calls).at,
                         hp_amount(p, at->cost.value / own_calls).at);
    if (lead->call.callee != HP_NONE && lead->call.calls >= own_calls * WIDE_FAN_OUT)
        hp_buffer_printf(out, ", with %s of %s in all", calls(lead->call.calls).at,
                         hp_callee_name(p, lead->call.callee).at);
}

static void add_total(hp_buffer *out, const struct hp_profile *p, const struct hp_lead *lead) {
    const struct hp_function_cost *at = &lead->finding.at;
    hp_buffer_printf(out, "takes %s", share_of_all(p, at->cost).at);
    if (p->functions.at[at->function].calls > 0)
        hp_buffer_printf(out, " in %s", calls(p->functions.at[at->function].calls).at);
    if (lead->reason == HP_NECK)
        hp_buffer_printf(out, ". Its total is the smallest that still covers most of the time, so "
                              "the cost is likely in it or just beneath");
    else if (lead->call.callee != HP_NONE)
        hp_buffer_printf(out, ", spread over what it calls; %s takes %s",
                         hp_callee_name(p, lead->call.callee).at,
                         hp_cost_in_words(p, hp_cost_seen(p, lead->call.total, 0)).at);
}

static void add_blocking(hp_buffer *out, const struct hp_profile *p, const struct hp_lead *lead) {
    struct hp_cost cost = lead->finding.at.cost;
    hp_buffer_printf(out, "blocks the event loop for %s", share_of_all(p, cost).at);
    if (lead->call.callee != HP_NONE)
        hp_buffer_printf(out, ", in %s", hp_callee_name(p, lead->call.callee).at);
    if (!lead->stretches) {
        hp_buffer_printf(out, ". No other task runs meanwhile: await an async form of the call, or "
                              "pass it to `asyncio.to_thread`");
        return;
    }
    struct hp_phrase times = hp_phrase("%s times", hp_count(lead->stretches).at);
    hp_buffer_printf(out,
                     ". It computes for about %s at a stretch, %s, and no other task runs "
                     "meanwhile. Pass the work to `asyncio.to_thread`, or to a process pool if it "
                     "is one long C call that keeps the GIL",
                     hp_amount(p, cost.value / lead->stretches).at,
                     lead->stretches == 1 ? "once" : times.at);
}

/* What the function does, to follow its name or "It". */
static void add_predicate(hp_buffer *out, const struct hp_diagnosis *d,
                          const struct hp_lead *lead) {
    const struct hp_profile *p = d->profile;
    struct hp_phrase share = share_of_all(p, lead->finding.at.cost);
    if (lead->reason == HP_IN_CATEGORY) {
        hp_buffer_printf(out, "spends %s %s", share.at, activity_of(lead->finding.category).at);
        if (lead->outer)
            hp_buffer_printf(out, " while %s", activity_of(lead->outer).at);
        add_counts(out, d, lead);
        add_count_of_all(out, &lead->finding);
    } else if (lead->reason == HP_IN_CALLEE) {
        hp_buffer_printf(out, "spends %s in ", share.at);
        if (lead->call.calls > 0)
            hp_buffer_printf(out, "%s of ", calls(lead->call.calls).at);
        hp_buffer_printf(out, "%s", hp_callee_name(p, lead->call.callee).at);
        add_fan_out(out, p, lead);
    } else if (lead->reason == HP_BLOCKS_LOOP) {
        add_blocking(out, p, lead);
    } else if (lead->reason == HP_IN_OWN_CODE) {
        add_own_code(out, p, lead);
    } else {
        add_total(out, p, lead);
    }
    hp_buffer_printf(out, ".");
    const struct hp_function_cost *yours = &lead->finding.your_code;
    if (yours->function != HP_NONE)
        hp_buffer_printf(out, " %s your %s.",
                         yours->naming == HP_POSSIBLE ? "Perhaps it runs under"
                         : yours->cost.value < lead->finding.at.cost.value * 0.9
                             ? "It partly runs under"
                             : "It runs under",
                         hp_title(p, yours->function, hp_line_to_change(p, yours)).at);
    if (lead->overlaps)
        hp_buffer_printf(out, " That overlaps finding %zu.", lead->overlaps);
}

/* The category is certain here, and the function is only where to start looking. */
static char *of_category(const struct hp_diagnosis *d, const struct hp_lead *lead,
                         const char *function) {
    const struct hp_profile *p = d->profile;
    const struct hp_category *c = lead->finding.category;
    hp_buffer out = {0};
    hp_buffer_printf(&out, "The program spends %s %s", share_of_all(p, lead->finding.at.cost).at,
                     activity_of(c).at);
    if (c->traits->runs_modules)
        add_packages(&out, d, &lead->finding);
    else if (c->outer_calls > 1 && count_of(c).at[0])
        hp_buffer_printf(&out, ": %s", count_of(c).at);
    if (lead->reason == HP_NEAR_CATEGORY && p->edges.len)
        hp_buffer_printf(&out, ". It is perhaps called by %s.", function);
    else if (lead->reason == HP_NEAR_CATEGORY)
        hp_buffer_printf(&out,
                         ". It is perhaps called by %s, whose total is just above that; this "
                         "profile has no callers.",
                         function);
    else if (p->measure.method != HP_IMPORTS)
        hp_buffer_printf(
            &out,
            ". Its costliest function is %s, and no one caller can be shown to have most of it.",
            function);
    else
        hp_buffer_printf(&out, ".");
    return out.at;
}

void hp_word_finding(const struct hp_diagnosis *d, struct hp_lead *lead) {
    const struct hp_profile *p = d->profile;
    struct hp_function_finding *finding = &lead->finding;
    struct hp_phrase title = hp_title(p, finding->at.function, hp_line_to_change(p, &finding->at));
    if (lead->reason == HP_IS_CATEGORY || lead->reason == HP_NEAR_CATEGORY) {
        finding->headline = of_category(d, lead, title.at);
        finding->why =
            of_category(d, lead, lead->reason == HP_IS_CATEGORY ? "this one" : "this function");
        return;
    }
    hp_buffer predicate = {0};
    add_predicate(&predicate, d, lead);
    finding->headline = hp_format("%s %s", title.at, predicate.at);
    finding->why = hp_format("It %s", predicate.at);
    free(predicate.at);
}
