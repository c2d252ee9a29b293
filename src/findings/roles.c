#include "findings/roles.h"

#include "analyze/bounds/edges.h"

static const struct hp_keeping USUAL = {0.7, 0.4, false};

/* It decides how often its callee runs. */
static const struct hp_keeping LOOP = {0.7, 0.7, false};

/* It does little besides handing the call on. */
static const struct hp_keeping RELAY = {0.7, 0.15, false};

/* It would be above any cost. */
static const struct hp_keeping TOP = {0.7, 0, false};

/* It only sets a framework going, as a test or a script with a test client does. */
static const struct hp_keeping STARTER = {0.2, 0, false};

/* Building fewer objects is as likely a fix as building them faster. */
static const struct hp_keeping CONSTRUCTOR = {0.5, 0.15, true};

/* It is a single call and seldom runs, so there is nothing in it to change or to cache. */
static const struct hp_keeping ONE_LINER = {0.3, 0.15, true};

/* Its callers decide what it costs. */
static const struct hp_keeping HELPER = {0.25, 0.1, true}, THIN_HELPER = {0.1, 0.05, true};

/* It is a step of a copy or a pickle that somebody else began. */
static const struct hp_keeping HOOK = {0.01, 0, true};

static const struct hp_keeping LIBRARY = {0, 0, true};

static const char hooks[] =
    "__deepcopy__|__copy__|__reduce__|__reduce_ex__|__getstate__|__setstate__";

enum { MAX_RELAYS = 3, LOOP_CALLS = 10, SEVERAL_CALLERS = 3, MANY_OBJECTS = 100 };

/* Used from several places, none of which has nearly all of its time. */
static bool is_shared(const struct hp_profile *p, hp_function_id f) {
    const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
    return heaviest && p->first_in[f + 1] - p->first_in[f] >= SEVERAL_CALLERS &&
           !hp_recurses(p, f) && heaviest->total < hp_total_of(p, f) * 0.9;
}

/* A few of its calls take nearly all of its time, so the cost comes with their arguments. */
static bool depends_on_arguments(const struct hp_profile *p, hp_function_id f) {
    for (int relay = 0; relay < MAX_RELAYS; relay++) {
        const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
        if (!heaviest)
            return false;
        double part = heaviest->calls / p->functions.at[f].primitive_calls;
        if (part <= 0.05)
            return heaviest->total >= hp_total_of(p, f) * 0.8;
        if (!(part >= 0.9 && heaviest->calls <= p->functions.at[heaviest->caller].calls))
            return false;
        f = heaviest->caller;
    }
    return false;
}

/* A module's body decides what runs while it is imported. */
static bool runs_at_import(const struct hp_work *work, hp_function_id f) {
    const struct hp_function_cost *row =
        work->imports ? hp_row_of(&work->imports->inside, f) : NULL;
    return row && !hp_is_module(work->profile, f) &&
           row->cost.value >= hp_total_of(work->profile, f) * 0.9;
}

bool hp_is_top_of_program(const struct hp_work *work, hp_function_id f) {
    const struct hp_profile *p = work->profile;
    const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
    if (hp_is_module(p, f))
        return true;
    return !(p->functions.at[f].calls > 1) &&
           (!heaviest ||
            (hp_is_module(p, heaviest->caller) && work->importer[heaviest->caller] == HP_NONE));
}

/* It runs once, and much of its time in one package comes back to other editable code. */
static bool starts_a_framework(const struct hp_work *work, hp_function_id f,
                               const hp_calls *calls) {
    const struct hp_profile *p = work->profile;
    if (work->editable[calls->at[0].callee] || !hp_package_of(p, calls->at[0].callee).len ||
        !(p->functions.at[f].calls == 1 || hp_is_top_of_program(work, f)))
        return false;
    hp_weight called_back = hp_total_of(p, f) - work->of[f];
    HP_EACH (call, *calls)
        called_back -= work->editable[call->callee] ? call->total : 0;
    return called_back >= calls->at[0].total / 4;
}

static const struct hp_keeping *judge(const struct hp_work *work, hp_function_id f,
                                      const hp_calls *calls) {
    const struct hp_profile *p = work->profile;
    const struct hp_edge *main = calls->len ? calls->at : NULL, *from = hp_heaviest_call_of(p, f);
    double own_calls = p->functions.at[f].calls;
    bool thin = main && calls->len <= 2 && main->total >= hp_total_of(p, f) * 0.9;
    bool does_the_work = work->of[f] >= hp_total_of(p, f) / 2;
    /* A module needs the libraries that it imports; its importer may not need the module. */
    if (main && hp_is_module(p, f) && work->imports && work->imports->set.is_member[main->callee])
        return work->importer[f] != HP_NONE && does_the_work ? &HELPER : &USUAL;
    if (main && starts_a_framework(work, f, calls))
        return &STARTER;
    if (is_shared(p, f))
        return thin ? &THIN_HELPER : &HELPER;
    if (depends_on_arguments(p, f) || runs_at_import(work, f))
        return &HELPER;
    if (hp_glob("__init__|__new__", hp_bare_name(p, f)) && own_calls >= MANY_OBJECTS &&
        does_the_work)
        return &CONSTRUCTOR;
    if (main && main->calls >= own_calls * LOOP_CALLS)
        return &LOOP;
    if (hp_is_top_of_program(work, f))
        return &TOP;
    if (thin && calls->len == 1 && own_calls < LOOP_CALLS && from && work->editable[from->caller] &&
        !hp_is_top_of_program(work, work->holder[from->caller]))
        return &ONE_LINER;
    return calls->len <= 2 ? &RELAY : &USUAL;
}

const struct hp_keeping *hp_keeping_of(const struct hp_work *work, hp_function_id f) {
    if (!work->editable[f])
        return &LIBRARY;
    if (hp_glob(hooks, hp_bare_name(work->profile, f)))
        return &HOOK;
    hp_calls calls = hp_calls_of(work, f);
    const struct hp_keeping *keeping = judge(work, f, &calls);
    free(calls.at);
    return keeping;
}
