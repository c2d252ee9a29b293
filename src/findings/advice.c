#include "findings/advice.h"

/* Advice serves a finding when it concerns this part of the finding's cost. */
static const double SERVES = 0.25;

/* What the advice can save of this finding's cost; nothing if it is about other code. */
static struct hp_cost saves_here(const struct hp_lead *lead, const struct hp_category *c,
                                 const struct hp_advice *advice) {
    const struct hp_function_set *set = &lead->set;
    struct hp_cost at_stake = lead->finding.at.cost;
    bool own = c == lead->finding.category || c == lead->outer;
    if (own && (lead->reason != HP_IN_CATEGORY || at_stake.value >= c->set.cost.value / 2))
        return c == lead->outer ? advice->saves : hp_cost_part_of(advice->saves, at_stake);
    if (lead->reason == HP_IS_CATEGORY && advice->functions.len)
        return hp_cost_part_of(hp_cost_within(&lead->finding.category->set, &advice->functions),
                               advice->saves);
    if (advice->functions.len)
        return hp_cost_part_of(hp_cost_within(set, &advice->functions), advice->saves);
    /* General advice was chosen by looking at the category's main caller. */
    hp_function_id f = lead->finding.at.function;
    bool is_main = hp_first_proven(&c->origins) == f || hp_first_proven(&c->blame) == f;
    return is_main ? hp_cost_part_of(hp_set_within(set, &c->set), advice->saves)
                   : (struct hp_cost){0};
}

/* One function may import and also pickle, and neither cost is part of the other. */
static bool is_about_other_time(const struct hp_lead *lead, const struct hp_category *c) {
    const struct hp_category *own = lead->finding.category;
    if (!own || lead->reason != HP_IN_CATEGORY || own == c || lead->outer == c)
        return false;
    hp_weight shared =
        fmax(hp_set_within(&own->set, &c->set).high, hp_set_within(&c->set, &own->set).high);
    return shared < fmin(own->set.cost.value, c->set.cost.value) * SERVES;
}

/* Advice on what runs inside repeated set-up is beside the point: the set-up should not run. */
static bool takes_other_advice(const struct hp_lead *lead, const struct hp_category *c) {
    const struct hp_category *own = lead->finding.category;
    return !lead->overlaps && !(own && own->traits->finding) && !is_about_other_time(lead, c);
}

/* A finding of the advice's own category comes first; then any other that it serves. */
static void place(hp_leads *leads, const struct hp_category *c, const struct hp_advice *advice) {
    for (int own = 1; own >= 0; own--) {
        HP_EACH (lead, *leads) {
            if ((lead->finding.category == c) != own || !(own || takes_other_advice(lead, c)))
                continue;
            struct hp_advice here = *advice;
            here.saves = saves_here(lead, c, advice);
            if (here.saves.value > (own ? 0 : lead->finding.at.cost.value * SERVES)) {
                here.text = hp_str_copy(hp_str(advice->text));
                here.functions = (hp_ids){0};
                hp_add_advice(&lead->finding.advice, here);
                return;
            }
        }
    }
}

void hp_attach_advice(const struct hp_diagnosis *d, hp_leads *leads) {
    const struct hp_category *c;
    for (size_t i = 0; (c = hp_known_cost_at(d, i)); i++)
        HP_EACH (advice, c->advice)
            place(leads, c, advice);
}
