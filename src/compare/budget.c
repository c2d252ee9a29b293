#include "compare/budget.h"

#include "compare/diff.h"
#include "model/merge.h"
#include "rules/classify.h"

static const struct {
    const char *suffix, *unit;
    double factor;
} units[] = {
    {"us", "seconds", 1e-6},  {"ms", "seconds", 1e-3},  {"s", "seconds", 1},
    {"min", "seconds", 60},   {"B", "bytes", 1},        {"kB|KB", "bytes", 1e3},
    {"MB", "bytes", 1e6},     {"GB", "bytes", 1e9},     {"KiB", "bytes", 0x1p10},
    {"MiB", "bytes", 0x1p20}, {"GiB", "bytes", 0x1p30},
};

static bool is_whole(const char *what) {
    return strcmp(what, "total") == 0 || strcmp(what, "size") == 0;
}

static bool parse_limit(struct hp_str text, struct hp_budget *budget) {
    budget->growth = hp_str_skip(&text, "+");
    struct hp_str number = hp_str_head(text, strspn(text.at, "0123456789."));
    struct hp_str suffix = hp_str_from(text, number.len + strspn(text.at + number.len, " "));
    if (!hp_str_to_double(number, &budget->limit))
        return false;
    budget->quantity = suffix.len ? HP_AMOUNT : HP_UNITLESS;
    budget->unit = suffix.at; /* a profile's own, such as samples or cycles */
    if (hp_str_is(suffix, "%") || (budget->growth && hp_str_is(suffix, "points"))) {
        budget->quantity = budget->growth && suffix.len == 1 ? HP_RELATIVE : HP_SHARE;
        budget->limit /= 100;
    } else if (hp_str_is(suffix, "calls")) {
        budget->quantity = HP_CALLS;
    }
    for (size_t i = 0; i < HP_COUNT(units); i++) {
        if (hp_glob(units[i].suffix, suffix)) {
            budget->unit = units[i].unit;
            budget->limit *= units[i].factor;
        }
    }
    return true;
}

bool hp_parse_budget(const char *text, struct hp_budget *budget, struct hp_error *err) {
    *budget = (struct hp_budget){.text = text};
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text || !parse_limit(hp_str(equals + 1), budget) ||
        (budget->quantity == HP_UNITLESS &&
         !hp_glob("queries*|copies*|bytes*|calls@*", hp_str(text))))
        return hp_fail_usage(err,
                             "--max %s: write WHAT=LIMIT with a unit, as in deepcopy=10%%, "
                             "import=300ms, deepcopy=100calls, size=2MB or total=+5%%; only "
                             "queries, copies, bytes and calls@OPERATION need none",
                             text);
    budget->what = hp_str_copy(hp_str_trim((struct hp_str){text, (size_t)(equals - text)}));
    return !(is_whole(budget->what) && budget->quantity == HP_SHARE) ||
           hp_fail_usage(
               err, "--max %s: the whole is always 100%%; give an amount, or growth (+5%%)", text);
}

void hp_outcomes_free(hp_outcomes *outcomes) {
    HP_EACH (outcome, *outcomes)
        free(outcome->why);
    free(outcomes->at);
}

bool hp_repeats_reason(const hp_outcomes *outcomes, const struct hp_outcome *outcome) {
    for (const struct hp_outcome *o = outcome; outcome->why && o > outcomes->at; o--)
        if (o[-1].budget == outcome->budget && o[-1].why && strcmp(o[-1].why, outcome->why) == 0)
            return true;
    return false;
}

/* Calls from one member to another are not entries, and only edges tell which those are. */
static struct hp_span calls_into(const struct hp_category *c) {
    const struct hp_profile *p = c->set.profile;
    double calls = 0, inner = 0;
    HP_EACH (f, c->set.members) {
        calls += p->functions.at[*f].calls;
        HP_EACH_CALLER (edge, p, *f)
            inner += c->set.is_member[edge->caller] ? edge->calls : 0;
    }
    double high = p->traits & HP_PARTIAL || isnan(calls - inner) ? INFINITY : calls - inner;
    double low = p->edges.len && isfinite(high) ? high : fmax(c->outer_calls, 0);
    return (struct hp_span){low, low, high};
}

static double count_calls(const struct hp_profile *p) {
    double calls = 0;
    HP_EACH (function, p->functions)
        calls += fmax(function->calls, 0);
    return calls;
}

/* Fills in the measurement, whether anything matched, and who is to blame. */
static void measure(const struct hp_check *check, const struct hp_diagnosis *d,
                    struct hp_outcome *outcome) {
    const struct hp_budget *budget = outcome->budget;
    const struct hp_profile *p = d->profile;
    if (is_whole(budget->what)) {
        double all = budget->quantity == HP_CALLS ? count_calls(p) : hp_value(p, p->total);
        bool cut = budget->quantity == HP_CALLS && (p->traits & HP_PARTIAL);
        outcome->measured = (struct hp_span){all, all, cut ? INFINITY : all};
        outcome->seen = true;
        return;
    }
    struct hp_category c = hp_investigate(d, check->options, budget->what);
    struct hp_cost cost = c.set.cost;
    cost.high = hp_is_hidden(p, budget->what) ? p->total : cost.high;
    double (*express)(const struct hp_profile *, hp_weight) =
        budget->quantity == HP_SHARE ? hp_share : hp_value;
    outcome->measured =
        budget->quantity == HP_CALLS
            ? calls_into(&c)
            : (struct hp_span){express(p, cost.value), express(p, cost.low), express(p, cost.high)};
    outcome->caller = hp_first_proven(&c.blame);
    outcome->origin = d->origins_in_packages ? HP_NONE : hp_first_proven(&c.origins);
    outcome->seen = c.set.members.len > 0;
    hp_category_free(&c);
}

static bool speaks_to(const struct hp_check *check, const struct hp_profile *p,
                      const struct hp_budget *budget) {
    bool stored = p->measure.method == HP_STORED;
    if (strcmp(budget->what, "size") == 0
            ? !stored
            : stored && hp_is_category(&check->options->rules, budget->what))
        return false;
    if (budget->quantity == HP_CALLS || budget->quantity == HP_UNITLESS)
        return budget->quantity == HP_CALLS && count_calls(p) > 0;
    return budget->quantity != HP_AMOUNT || strcmp(budget->unit, p->measure.unit) == 0;
}

static const struct hp_diagnosis *baseline_for(const struct hp_analysis *baseline,
                                               const struct hp_profile *p) {
    const struct hp_diagnosis *found = NULL;
    HP_EACH (d, baseline->diagnoses)
        if (hp_comparable(d->profile, p) &&
            (!found || hp_same_measure(&d->profile->measure, &p->measure)))
            found = d;
    return found;
}

/* Turns the measurement into its growth. Returns a baseline that cannot be compared, or NULL. */
static const struct hp_analysis *subtract_baselines(const struct hp_check *check,
                                                    struct hp_outcome *outcome) {
    const struct hp_budget *budget = outcome->budget;
    const struct hp_profile *p = outcome->profile;
    for (size_t i = 0; i < check->baseline_count; i++)
        if (!baseline_for(check->baselines[i], p))
            return check->baselines[i];
    hp_spans before = {0};
    for (size_t i = 0; i < check->baseline_count; i++) {
        const struct hp_diagnosis *base = baseline_for(check->baselines[i], p);
        struct hp_outcome earlier = *outcome;
        measure(check, base, &earlier);
        outcome->seen |= earlier.seen;
        bool scales = check->normalize && base->profile->total > 0 && budget->quantity != HP_SHARE;
        double scale = scales ? p->total / base->profile->total : 1;
        struct hp_span was = earlier.measured;
        HP_PUSH(before, {was.value * scale, was.low * scale, was.high * scale});
    }
    outcome->measured = hp_growth(outcome->measured, &before, budget->quantity == HP_RELATIVE);
    free(before.at);
    return NULL;
}

/* Of a Python and a native profile, the one that cannot see a category has nothing to add. */
static void drop_blind_outcomes(hp_outcomes *outcomes, size_t start) {
    size_t kept = start;
    for (size_t i = start; i < outcomes->len; i++)
        if (outcomes->at[i].seen)
            outcomes->at[kept++] = outcomes->at[i];
    outcomes->len = kept;
}

bool hp_check_budget(const struct hp_check *check, const struct hp_budget *budget,
                     hp_outcomes *outcomes, struct hp_error *err) {
    size_t before = outcomes->len;
    bool seen = false;
    const struct hp_profile *unmatched[2] = {0};
    HP_EACH (d, check->analysis->diagnoses) {
        const struct hp_profile *p = d->profile;
        if (!speaks_to(check, p, budget))
            continue;
        struct hp_outcome outcome = {budget, p, .caller = HP_NONE, .origin = HP_NONE};
        measure(check, d, &outcome);
        const struct hp_analysis *unlike =
            budget->growth ? subtract_baselines(check, &outcome) : NULL;
        if (unlike) {
            unmatched[0] = unlike->diagnoses.at[0].profile;
            unmatched[1] = p;
            continue;
        }
        outcome.result = hp_judge(outcome.measured, budget->limit);
        seen |= outcome.seen;
        HP_PUSH(*outcomes, outcome);
    }
    if (seen)
        drop_blind_outcomes(outcomes, before);
    if (outcomes->len == before && unmatched[0])
        return hp_fail_incomparable(unmatched[0], unmatched[1], err);
    if (outcomes->len == before)
        return hp_fail_usage(
            err, "--max %s: no input measures that; the first is in %s %s", budget->text,
            hp_method_name(check->analysis->diagnoses.at[0].profile->measure.method),
            check->analysis->diagnoses.at[0].profile->measure.unit);
    return seen || hp_is_category(&check->options->rules, budget->what) ||
           hp_fail_usage(err, "--max %s: %s is no category, and no function matches it",
                         budget->text, budget->what);
}
