#include "report/verdict.h"

#include "model/rank.h"
#include "rules/plumbing.h"
#include "words/phrase.h"

/* The fraction of a category from which something is said to dominate it. */
static const double DOMINANT = 0.4;

static const double MOSTLY = 0.5, TOO_SHORT_SECONDS = 0.004;

static bool add_nested(hp_buffer *out, const char *opening, const struct hp_category *c) {
    const struct hp_named_cost *inner = c->nested.len ? &c->nested.at[0] : NULL;
    const struct hp_profile *p = c->set.profile;
    if (!inner || inner->cost.value < c->set.cost.value * DOMINANT)
        return false;
    bool exact = hp_bounds_meet(p, inner->cost) && hp_bounds_meet(p, c->set.cost);
    hp_buffer_printf(out, " %s %s%.0f%% of the %s goes to %s.", opening, exact ? "" : "roughly ",
                     inner->cost.value / c->set.cost.value * 100, hp_activity(c->name),
                     hp_activity(inner->name));
    return true;
}

/* Such as `len`, when it makes a lazy object do its work. */
static bool is_builtin_shell(const struct hp_profile *p, hp_function_id f) {
    return hp_str_has(hp_name_of(p, f), "builtins.") &&
           p->functions.at[f].self < p->functions.at[f].total * DOMINANT;
}

static void add_contents(hp_buffer *out, const struct hp_analysis *analysis,
                         const struct hp_function_finding *finding) {
    const struct hp_category *c = finding->category;
    if (!hp_stands_for_category(finding) || c->traits->runs_modules)
        return;
    const struct hp_profile *p = c->set.profile;
    HP_EACH (row, analysis->combined)
        if (row->in_python == c && add_nested(out, "The native profile shows that", row->in_native))
            return;
    if (add_nested(out, "Note that", c) || !c->inside.len || c->traits->finding)
        return;
    const struct hp_function_cost *first = &c->inside.at[0];
    if (first->cost.low >= c->set.cost.value * DOMINANT && !c->set.is_member[first->function] &&
        first->function != finding->at.function && !is_builtin_shell(p, first->function))
        hp_buffer_printf(out, " Inside, %s takes %s.", hp_title(p, first->function, 0).at,
                         hp_cost_in_words(p, first->cost).at);
}

static void add_largest(hp_buffer *out, const struct hp_profile *p) {
    hp_ids sorted = hp_sorted_functions(p, HP_BY_SELF);
    for (size_t i = 0; i < sorted.len && i < 2; i++) {
        const struct hp_function *function = &p->functions.at[sorted.at[i]];
        double share = hp_share(p, isnan(function->self) ? function->total : function->self);
        if (i && !(share >= 0.01))
            break;
        hp_buffer_printf(out, "%s %s %s %s%s", i ? ", then" : " The largest is",
                         hp_title(p, sorted.at[i], 0).at, i ? "at" : "with",
                         isnan(function->self) ? "at least " : "", hp_percent(share).at);
    }
    hp_buffer_printf(out, "%s", sorted.len ? "." : "");
    free(sorted.at);
}

static void add_no_finding(hp_buffer *out, const struct hp_profile *p) {
    if (p->total <= 0) {
        hp_buffer_printf(out, "There is no measurable cost here.");
    } else if (p->measure.method == HP_STORED) {
        hp_buffer_printf(out, "This has %s.", hp_amount(p, p->total).at);
        add_largest(out, p);
        hp_buffer_printf(out, " hotpickle pickle says where, and what to change.");
    } else {
        hp_buffer_printf(out, "No function here stands out as one to change.");
    }
}

char *hp_verdict_sentence(const struct hp_analysis *analysis, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    const struct hp_category *idle = hp_idle_category(d);
    hp_buffer out = {0};
    if (d->findings.len) {
        hp_buffer_printf(&out, "%s", d->findings.at[0].headline);
        add_contents(&out, analysis, d->findings.at);
    } else {
        add_no_finding(&out, p);
    }
    if (idle && hp_share(p, idle->set.cost.value) >= MOSTLY)
        hp_buffer_printf(&out, " This recording mostly waits: %s.",
                         hp_cost_in_words(p, idle->set.cost).at);
    if (p->total > 0 && hp_is_timed(p) && hp_value(p, p->total) < TOO_SHORT_SECONDS)
        hp_buffer_printf(&out, " This recording is too short to show much.");
    if (hp_has_kind(p, HP_NATIVE) && !hp_runs_python(p))
        hp_buffer_printf(&out, " No Python runs in this profile.");
    return out.at;
}
