#include "analyze/native/combine.h"

#include "analyze/native/graft.h"
#include "base/sort.h"
#include "rules/plumbing.h"

static int by_fraction(const void *left, const void *right) {
    const struct hp_native_share *a = left, *b = right;
    int order = HP_ORDER(b->fraction, a->fraction);
    return order ? order : HP_ORDER(a->function, b->function);
}

/* Splits what lies beneath `tops` by own time. A table's rows can know more than its trees. */
static hp_native_shares split_by_own_time(const struct hp_profile *p, const hp_ids *tops,
                                          const hp_ids *members, hp_weight whole) {
    hp_weight *own = HP_NEW(hp_weight, p->functions.len), sum = 0;
    HP_EACH (top, *tops)
        for (hp_node_id n = *top; n < p->nodes.at[*top].end; n++)
            if (p->nodes.at[n].self > 0)
                own[hp_real_function(p, n)] += p->nodes.at[n].self;
    if (!hp_evidence(p)->shows_all)
        HP_EACH (f, *members)
            own[*f] = fmax(own[*f], p->functions.at[*f].self);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        sum += own[f];
    hp_native_shares shares = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (own[f] > 0 && hp_is_function(p, f))
            HP_PUSH(shares, {f, own[f] / fmax(whole, sum)});
    HP_SORT(shares, by_fraction);
    free(own);
    return shares;
}

static void add_builtins(struct hp_combined *row) {
    const struct hp_profile *python = row->python->profile, *native = row->native->profile;
    hp_ids hosts = {0};
    HP_EACH (f, row->in_python->set.members)
        HP_PUSH(hosts, *f);
    HP_EACH (inner, row->in_python->inside)
        if (!row->in_python->set.is_member[inner->function])
            HP_PUSH(hosts, inner->function);
    HP_EACH (f, hosts) {
        if (!(python->functions.at[*f].self >= row->in_python->set.cost.value * 0.02))
            continue;
        hp_ids symbols = hp_symbols_of(python, *f, row->native->matcher);
        if (symbols.len) {
            struct hp_function_set set = hp_set_new(native, &symbols);
            hp_native_shares shares =
                split_by_own_time(native, &set.entries, &set.members, set.cost.value);
            /* A handful of samples would be split at random. */
            if (shares.len && set.cost.value >= row->in_native->set.cost.value * 0.05)
                HP_PUSH(row->builtins, {*f, shares});
            else
                free(shares.at);
            hp_set_free(&set);
        }
        free(symbols.at);
    }
    free(hosts.at);
}

static double share_of(const struct hp_diagnosis *d, const char *name, bool high) {
    const struct hp_category *category = hp_category_named(d, name);
    if (category)
        return hp_share(d->profile, high ? category->set.cost.high : category->set.cost.low);
    return high ? hp_share(d->profile, hp_cost_seen(d->profile, 0, hp_lost_weight(d->profile)).high)
                : 0;
}

/* Pickling shows in both kinds of profile, unless the interpreter has lost its symbols. */
static const char *disagreement(const struct hp_diagnosis *python,
                                const struct hp_diagnosis *native) {
    if (!hp_runs_python(native->profile))
        return "no Python runs in the native one";
    bool has_symbols = hp_share(native->profile, hp_unresolved_weight(native->profile)) < 0.2;
    const char *one_sided = "one is full of pickling and the other is not";
    HP_EACH (c, native->categories)
        if (c->traits->seen_by_tracer && share_of(native, c->name, false) > 0.2 &&
            share_of(python, c->name, true) < 0.01 && python->profile->measure.method == HP_TRACED)
            return one_sided;
    HP_EACH (c, python->categories)
        if (c->traits->seen_by_tracer && share_of(python, c->name, false) > 0.2 &&
            !hp_category_named(native, c->name) && has_symbols)
            return one_sided;
    return NULL;
}

struct hp_profile *hp_combine(const hp_diagnoses *diagnoses, hp_combination *combined,
                              hp_warnings *warnings) {
    const struct hp_diagnosis *python = NULL, *native = NULL;
    HP_EACH (d, *diagnoses) {
        enum hp_method method = d->profile->measure.method;
        if (method != HP_TRACED && method != HP_SAMPLED)
            continue;
        if (hp_has_native_code(d))
            native = native && hp_tells_more(native, d) ? native : d;
        else
            python = python && hp_tells_more(python, d) ? python : d;
    }
    if (!python || !native)
        return NULL;
    const char *reason = disagreement(python, native);
    if (reason) {
        hp_warn(warnings, "different-programs",
                "the two recordings seem to be of different programs (%s); hotpickle record "
                "--native makes both from one run",
                reason);
        return NULL;
    }
    HP_EACH (category, python->categories) {
        struct hp_combined row = {python, native, category,
                                  hp_category_named(native, category->name), .shares = {0}};
        if (!row.in_native)
            continue;
        const struct hp_function_set *set = &row.in_native->set;
        row.shares =
            split_by_own_time(native->profile, &set->entries, &set->members, set->cost.value);
        add_builtins(&row);
        HP_PUSH(*combined, row);
    }
    return hp_graft(python, native);
}

void hp_combined_free(struct hp_combined *row) {
    HP_EACH (builtin, row->builtins)
        free(builtin->native.at);
    free(row->builtins.at);
    free(row->shares.at);
}
