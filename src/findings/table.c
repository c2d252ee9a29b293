/* Leads from rows and categories, for where the call graph gives none. */
#include "findings/lines.h"
#include "findings/sources.h"
#include "model/rank.h"

/* Puts these leads on the scale of those from the call graph, which keep only part of their work.
 */
static const double KEPT = 0.7;

/* A neck that runs once may be just the top of the program. */
static const double REPEATED_NECK = 0.4, OTHER_NECK = 0.12;
enum { MANY_CALLS = 10 };

/* How far above a category's cost a function's total may be, to be taken for its caller. */
static const double NEAR = 1.1;

static const double MUCH_WAITING = 0.25;

static bool is_candidate(const struct hp_search *search, hp_function_id f) {
    return hp_does_work(&search->work, f) && !search->diagnosis->category_of[f];
}

static void add_neck(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    const struct hp_category *idle = hp_idle_category(search->diagnosis);
    hp_function_id f = hp_find_neck(&search->work, search->diagnosis->category_of);
    if (f == HP_NONE || hp_total_of(p, f) < p->total / 2 ||
        p->functions.at[f].self >= hp_total_of(p, f) / 2)
        return;
    hp_weight busy = hp_total_of(p, f) - (idle ? idle->set.cost.value : 0);
    const struct hp_category *leading = hp_leading_category(search->diagnosis);
    if (leading && leading->set.cost.value >= busy / 2)
        busy = fmin(busy, leading->set.cost.value) / 2;
    HP_PUSH(search->leads,
            hp_lead_new(f, hp_cost_seen(p, hp_total_of(p, f), 0), HP_NECK,
                        hp_score(p,
                                 busy * (p->functions.at[f].calls >= MANY_CALLS ? REPEATED_NECK
                                                                                : OTHER_NECK),
                                 0)));
}

void hp_leads_in_rows(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    if (p->measure.method == HP_LINES) {
        hp_leads_in_lines(search);
        return;
    }
    add_neck(search);
    hp_ids sorted = hp_sorted_functions(p, HP_BY_SELF);
    /* Rows cannot show what runs beneath a category, but beside a large one most small rows do. */
    const struct hp_category *leading = hp_leading_category(search->diagnosis);
    hp_weight least = leading ? leading->set.cost.value / 8 : 0;
    size_t left = HP_MOST_FINDINGS;
    HP_EACH (f, sorted) {
        hp_weight own = p->functions.at[*f].self;
        if (!left || !(own > least))
            break;
        if (search->diagnosis->category_of[*f] ||
            (!is_candidate(search, *f) && hp_is_native(p, *f)))
            continue;
        double kept = is_candidate(search, *f) ? KEPT : KEPT / 2;
        HP_PUSH(search->leads, hp_lead_new(*f, hp_cost_between(p, own, own, own), HP_IN_OWN_CODE,
                                           hp_score(p, own * kept, own)));
        left--;
    }
    free(sorted.at);
}

/* The part of the category that has no editable function above it, and no lead. */
static hp_weight unaccounted(const struct hp_search *search, const struct hp_category *c) {
    hp_weight by_origins = 0, by_leads = 0;
    HP_EACH (origin, c->origins)
        by_origins += origin->cost.value;
    HP_EACH (f, c->set.members)
        by_origins += search->diagnosis->context.yours[*f] ? search->work.of[*f] : 0;
    HP_EACH (lead, search->leads)
        if (lead->finding.category == c || lead->outer == c)
            by_leads = fmax(by_leads, lead->finding.at.cost.value);
    if (by_leads >= c->set.cost.value / 3)
        return 0;
    /* A category within it is the more specific story. */
    hp_weight nested = 0;
    HP_EACH (inner, c->nested)
        if (!hp_traits_of(inner->name)->native_only && !hp_traits_of(inner->name)->idle &&
            inner->cost.value < c->set.cost.value)
            nested = fmax(nested, inner->cost.value);
    return c->set.cost.value -
           fmax(fmax(by_origins, by_leads), nested >= c->set.cost.value / 2 ? nested : 0);
}

static hp_function_id costliest_member(const struct hp_category *c) {
    const struct hp_profile *p = c->set.profile;
    hp_function_id best = c->set.members.at[0];
    HP_EACH (f, c->set.members)
        if (fmax(hp_total_of(p, *f), p->functions.at[*f].self) >
            fmax(fmax(hp_total_of(p, best), p->functions.at[best].self), 0))
            best = *f;
    return best;
}

static struct hp_lead lead_into(const struct hp_search *search, const struct hp_category *c,
                                double score) {
    const struct hp_profile *p = c->set.profile;
    const struct hp_function_cost *caller = hp_named(&c->blame, HP_CAUSE);
    if (caller && caller->cost.value >= c->set.cost.value / 2 &&
        hp_kind_of(p, caller->function) == HP_PYTHON) {
        struct hp_lead lead = hp_lead_new(caller->function, caller->cost, HP_IN_CATEGORY, score);
        lead.set = hp_set_of(&search->work, caller->function);
        lead.finding.at.cost = hp_time_in_category(&lead.set, c);
        lead.finding.at.next = caller->next;
        return lead;
    }
    caller = hp_named(&c->blame, HP_POSSIBLE);
    if (caller && search->diagnosis->context.yours[caller->function] &&
        caller->cost.value >= c->set.cost.value / 2)
        return hp_lead_new(caller->function, c->set.cost, HP_NEAR_CATEGORY, score);
    hp_function_id near =
        p->edges.len || c->traits->runs_modules
            ? HP_NONE
            : hp_smallest_above(&search->work, c->set.cost.value, search->diagnosis->category_of);
    if (near != HP_NONE && hp_total_of(p, near) <= c->set.cost.value * NEAR &&
        !(hp_total_of(p, near) - p->functions.at[near].self < c->set.cost.value - 2 * p->rounding))
        return hp_lead_new(near, c->set.cost, HP_NEAR_CATEGORY, score);
    return hp_lead_new(costliest_member(c), c->set.cost, HP_IS_CATEGORY, score);
}

void hp_leads_in_categories(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    hp_weight unowned = p->total;
    for (hp_function_id f = 0; p->edges.len && f < p->functions.len; f++)
        unowned -= search->diagnosis->context.yours[f] ? search->work.of[f] : 0;
    /* What no function of the user's is above, they can change only indirectly. */
    double kept = unowned < p->total * 0.95 ? KEPT / 2 : KEPT;
    const struct hp_category *c;
    for (size_t i = 0; (c = hp_known_cost_at(search->diagnosis, i)); i++) {
        hp_weight left = hp_matters(c) ? fmin(unaccounted(search, c), unowned) : 0;
        if (left < c->set.cost.value / 4 || left <= 0)
            continue;
        struct hp_lead lead = lead_into(search, c, hp_score(p, left * kept, left));
        hp_set_category(&lead, c);
        HP_PUSH(search->leads, lead);
    }
}

void hp_lead_in_waiting(struct hp_search *search) {
    const struct hp_diagnosis *d = search->diagnosis;
    const struct hp_category *idle = hp_idle_category(d);
    const struct hp_function_cost *origin = idle ? hp_named(&idle->origins, HP_CAUSE) : NULL;
    if (!origin || !search->leads.len || !d->context.yours[origin->function] ||
        hp_share(d->profile, origin->cost.value) < MUCH_WAITING)
        return;
    struct hp_lead lead =
        hp_lead_new(origin->function, origin->cost, HP_IN_CATEGORY,
                    fmin(hp_score(d->profile, origin->cost.value * KEPT / 2, origin->cost.value),
                         nextafter(search->leads.at[0].finding.score, 0)));
    hp_set_category(&lead, idle);
    hp_calls calls = hp_calls_of(&search->work, origin->function);
    HP_EACH (call, calls)
        lead.call = call->callee == origin->next ? *call : lead.call;
    lead.only_calls = lead.call.callee != HP_NONE;
    free(calls.at);
    HP_PUSH(search->leads, lead);
}
