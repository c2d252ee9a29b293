#include "report/verdict.h"

#include "report/view.h"
#include "rules/plumbing.h"
#include "words/phrase.h"

/* Fractions of a category from which something is called all of it, or what it is made of. */
static const double ALL = 0.995, DOMINANT = 0.4;

static struct hp_phrase title_of(const struct hp_profile *p, const struct hp_function_cost *row) {
    return hp_title(p, row->function, row->site ? row->site->line : row->line);
}

/* "all of it" or "78% of it" where both numbers are known, and the share of the total otherwise. */
static struct hp_phrase how_much(const struct hp_profile *p, struct hp_cost part,
                                 struct hp_cost whole) {
    if (whole.certainty != HP_ESTIMATE && part.low >= whole.high * ALL)
        return hp_phrase("all of it");
    if (whole.certainty == HP_AT_LEAST && part.low >= whole.low * ALL)
        return hp_phrase("all of that");
    if (hp_bounds_meet(p, part) && hp_bounds_meet(p, whole))
        return hp_phrase("%.0f%% of it", part.value / whole.value * 100);
    if (whole.certainty != HP_ESTIMATE && part.certainty != HP_ESTIMATE &&
        part.low >= part.value * 0.9 && whole.high <= whole.low * 1.1)
        return hp_phrase("at least %.0f%% of it", floor(part.low / whole.high * 100));
    return hp_phrase("%s of the total", hp_cost_in_words(p, part).at);
}

static void add_callers(hp_buffer *out, const struct hp_diagnosis *d, const struct hp_category *c) {
    const struct hp_profile *p = d->profile;
    const struct hp_function_cost *caller = hp_named(&c->blame, HP_CAUSE),
                                  *origin = hp_named(&c->origins, HP_CAUSE);
    if (caller)
        hp_buffer_printf(out, ", %s from %s", how_much(p, caller->cost, c->set.cost).at,
                         title_of(p, caller).at);
    hp_buffer_printf(out, ".");
    if (origin && d->context.yours[origin->function] &&
        (!caller || origin->function != caller->function))
        hp_buffer_printf(out, " Your %s starts %s.", title_of(p, origin).at,
                         how_much(p, origin->cost, c->set.cost).at);
}

static bool add_nested(hp_buffer *out, const char *opening, const struct hp_category *c) {
    const struct hp_named_cost *inner = c->nested.len ? &c->nested.at[0] : NULL;
    if (!inner || inner->cost.value < c->set.cost.value * DOMINANT)
        return false;
    hp_buffer_printf(out, " %s %s dominates inside: %s.", opening, hp_activity(inner->name),
                     how_much(c->set.profile, inner->cost, c->set.cost).at);
    return true;
}

static void add_contents(hp_buffer *out, const struct hp_analysis *analysis,
                         const struct hp_category *c) {
    const struct hp_profile *p = c->set.profile;
    HP_EACH (row, analysis->combined)
        if (row->in_python == c && add_nested(out, "The native profile shows that", row->in_native))
            return;
    if (add_nested(out, "Note that", c) || !c->inside.len)
        return;
    const struct hp_function_cost *first = &c->inside.at[0];
    if (first->cost.low >= c->set.cost.value * DOMINANT && !c->set.is_member[first->function])
        hp_buffer_printf(out, " Inside, %s takes %s.", hp_title(p, first->function, 0).at,
                         hp_cost_in_words(p, first->cost).at);
}

static void add_hottest(hp_buffer *out, const struct hp_profile *p, const char *opening) {
    hp_ids sorted = hp_sorted_functions(p, HP_BY_SELF);
    for (size_t i = 0; i < sorted.len && i < 2; i++) {
        const struct hp_function *function = &p->functions.at[sorted.at[i]];
        double share = hp_share(p, isnan(function->self) ? function->total : function->self);
        if (i && !(share >= 0.01))
            break;
        hp_buffer_printf(out, "%s %s %s %s%s", i ? ", then" : opening,
                         hp_title(p, sorted.at[i], 0).at, i ? "at" : "with",
                         isnan(function->self) ? "at least " : "", hp_percent(share).at);
    }
    hp_buffer_printf(out, "%s", sorted.len ? "." : "");
    free(sorted.at);
}

static void add_no_category(hp_buffer *out, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    const struct hp_category *wait = hp_idle_category(d);
    if (p->total <= 0) {
        hp_buffer_printf(out, "There is no measurable cost here.");
    } else if (p->measure.method == HP_STORED || p->measure.method == HP_RETAINED) {
        hp_buffer_printf(out, "This holds %s.", hp_amount(p, p->total).at);
        add_hottest(out, p, " The largest is");
        if (p->measure.method == HP_STORED)
            hp_buffer_printf(out, " hotpickle pickle says where, and what to change.");
    } else if (wait && hp_share(p, wait->set.cost.value) >= 0.5) {
        hp_buffer_printf(out, "This recording mostly waits: %s. No other category reaches 5%%.",
                         hp_cost_in_words(p, wait->set.cost).at);
    } else {
        bool sure = hp_evidence(p)->shows_all && hp_lost_weight(p) < p->total * 0.1;
        bool waits = wait && hp_share(p, wait->set.cost.value) >= 0.05;
        if (hp_is_timed(p) && hp_value(p, p->total) < 0.004)
            hp_buffer_printf(out, "This recording is too short to show much.");
        else
            hp_buffer_printf(out, "No category %s%s 5%%.", waits ? "but wait " : "",
                             sure ? "reaches" : "can be shown to reach");
        add_hottest(out, p, " The hottest is");
    }
}

char *hp_verdict_sentence(const struct hp_analysis *analysis, const struct hp_diagnosis *d) {
    const struct hp_category *c = hp_leading_category(d);
    hp_buffer out = {0};
    if (!c) {
        add_no_category(&out, d);
        return out.at;
    }
    hp_buffer_printf(&out, "%s takes %s", c->name, hp_cost_in_words(d->profile, c->set.cost).at);
    bool has_range = out.at[out.len - 1] == ')';
    if (strcmp(d->profile->measure.unit, "percent") != 0)
        hp_buffer_printf(&out, has_range ? ", %s" : " (%s)",
                         hp_amount(d->profile, c->set.cost.value).at);
    add_callers(&out, d, c);
    add_contents(&out, analysis, c);
    if (hp_has_kind(d->profile, HP_NATIVE) && !hp_runs_python(d->profile))
        hp_buffer_printf(&out, " No Python runs in this profile.");
    return out.at;
}
