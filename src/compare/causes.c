#include "compare/causes.h"

#include "analyze/bounds/edges.h"
#include "analyze/work.h"
#include "base/sort.h"
#include "words/phrase.h"

enum { MOST_CAUSES = 3 };

/* A change below this share of the larger total is noise. */
static const double NOISE = 0.02;

/* A further cause must reach this part of the first, and the first this part of the net change. */
static const double WORTH_NAMING = 0.2;

struct comparing {
    struct hp_work work[2];
    hp_function_id *const *partners;
    double scale;
    bool per_call;
    const struct hp_edge **later; /* by function of the later run: scratch, all NULL between uses */
};

/* One thing about a function that changed: a call that it makes, or else its own time. */
struct difference {
    struct hp_edge call[2]; /* the callee is HP_NONE on a side without the call */
    hp_weight delta;
};

/* What the earlier figures are multiplied by to give what the later ones would be, unchanged. */
static double expected_factor(const struct comparing *c, const hp_function_id f[2]) {
    double ratio = c->work[HP_AFTER].profile->functions.at[f[HP_AFTER]].calls /
                   c->work[HP_BEFORE].profile->functions.at[f[HP_BEFORE]].calls;
    return c->per_call && ratio > 0 && isfinite(ratio) ? ratio : c->scale;
}

/* A change in what each call of an editable callee costs is that callee's own. */
static hp_weight effect_of(const struct comparing *c, const struct hp_edge call[2], double factor) {
    hp_weight whole = call[HP_AFTER].total - call[HP_BEFORE].total * factor;
    if (call[HP_BEFORE].callee == HP_NONE || call[HP_AFTER].callee == HP_NONE ||
        !c->work[HP_BEFORE].editable[call[HP_BEFORE].callee])
        return whole;
    double more = call[HP_AFTER].calls - call[HP_BEFORE].calls * factor;
    return isfinite(more / call[HP_BEFORE].calls)
               ? more / call[HP_BEFORE].calls * call[HP_BEFORE].total
               : 0;
}

static void note(const struct comparing *c, struct difference d, double factor, hp_weight *sum,
                 struct difference largest[2]) {
    d.delta = effect_of(c, d.call, factor);
    int side = d.call[HP_BEFORE].callee == HP_NONE ? HP_AFTER : HP_BEFORE;
    if (c->work[side].editable[d.call[side].callee])
        *sum += d.delta;
    /* A module that is no longer imported says more than the imports that hold it. */
    if (hp_is_module(c->work[side].profile, d.call[side].callee))
        d.delta *= 2;
    if (fabs(d.delta) > fabs(largest[d.delta > 0].delta))
        largest[d.delta > 0] = d;
}

/* Returns the effect of a function that is on both sides, and sets the largest part of it. */
static hp_weight compare(const struct comparing *c, const hp_function_id f[2],
                         struct difference *main) {
    const struct hp_edge none = {.callee = HP_NONE};
    double factor = expected_factor(c, f);
    hp_weight sum =
        c->work[HP_AFTER].of[f[HP_AFTER]] - c->work[HP_BEFORE].of[f[HP_BEFORE]] * factor;
    hp_weight own = hp_own_time(&c->work[HP_AFTER], f[HP_AFTER]) -
                    hp_own_time(&c->work[HP_BEFORE], f[HP_BEFORE]) * factor;
    struct difference largest[2] = {{{none, none}, fmin(own, 0)}, {{none, none}, fmax(own, 0)}};
    hp_calls before = hp_calls_of(&c->work[HP_BEFORE], f[HP_BEFORE]),
             after = hp_calls_of(&c->work[HP_AFTER], f[HP_AFTER]);
    HP_EACH (call, after)
        c->later[call->callee] = call;
    HP_EACH (call, before) {
        hp_function_id partner = c->partners[HP_BEFORE][call->callee];
        bool kept = partner != HP_NONE && c->later[partner];
        note(c, (struct difference){.call = {*call, kept ? *c->later[partner] : none}}, factor,
             &sum, largest);
        if (kept)
            c->later[partner] = NULL;
    }
    HP_EACH (call, after) {
        if (c->later[call->callee])
            note(c, (struct difference){.call = {none, *call}}, factor, &sum, largest);
        c->later[call->callee] = NULL;
    }
    free(before.at);
    free(after.at);
    *main = largest[sum > 0];
    /* Recursive calls overlap. */
    hp_weight most = fmax(hp_total_of(c->work[HP_BEFORE].profile, f[HP_BEFORE]) * c->scale,
                          hp_total_of(c->work[HP_AFTER].profile, f[HP_AFTER]));
    return copysign(fmin(fabs(sum), most), sum);
}

static char *describe(const struct comparing *c, const struct difference *d) {
    const struct hp_edge *before = &d->call[HP_BEFORE], *after = &d->call[HP_AFTER];
    int side = after->callee == HP_NONE ? HP_BEFORE : HP_AFTER;
    const struct hp_profile *p = c->work[side].profile;
    const char *direction = d->delta < 0 ? "less" : "more";
    if (d->call[side].callee == HP_NONE)
        return hp_format("its own code takes %s", direction);
    if (hp_is_module(p, d->call[side].callee) &&
        (before->callee == HP_NONE || after->callee == HP_NONE))
        return hp_format("it %s imports %s", side == HP_AFTER ? "now" : "no longer",
                         hp_module_name(p, d->call[side].callee).at);
    if (c->work[side].imports && c->work[side].imports->set.is_member[d->call[side].callee])
        return hp_format("its imports take %s", direction);
    struct hp_phrase callee = hp_callee_name(p, d->call[side].callee);
    if (before->callee == HP_NONE || after->callee == HP_NONE)
        return hp_format("it %s calls %s", side == HP_AFTER ? "now" : "no longer", callee.at);
    if (fmax(before->calls, after->calls) >= fmin(before->calls, after->calls) * 1.2)
        return hp_format("it calls %s %s, not %s", callee.at, hp_times(after->calls).at,
                         hp_count(before->calls).at);
    return hp_format("its calls of %s take %s", callee.at, direction);
}

/* What is new or gone is its caller's change, unless no editable function calls it. */
static bool stands_alone(const struct hp_work *work, hp_function_id f) {
    enum { MAX_HOPS = 32 };
    hp_function_id above = f;
    for (int hop = 0; hop < MAX_HOPS && above != HP_NONE; hop++) {
        const struct hp_edge *edge = hp_heaviest_call_of(work->profile, above);
        above = edge ? edge->caller : HP_NONE;
        if (edge && work->editable[above] && work->holder[above] != f)
            return false;
    }
    return above == HP_NONE;
}

static struct hp_cause cause_of(const struct comparing *c, int side, hp_function_id f) {
    struct hp_cause cause = {0};
    cause.function[side] = f;
    cause.function[!side] = c->partners[side][f];
    const struct hp_work *work = &c->work[side];
    struct difference main;
    if (cause.function[!side] != HP_NONE)
        cause.delta = side == HP_BEFORE ? compare(c, cause.function, &main) : 0;
    else if (!hp_is_module(work->profile, f) && stands_alone(work, f))
        cause.delta = (work->profile->edges.len ? hp_total_of(work->profile, f) : work->of[f]) *
                      (side == HP_BEFORE ? -c->scale : 1);
    return cause;
}

static int by_size(const void *left, const void *right) {
    const struct hp_cause *a = left, *b = right;
    int order = HP_ORDER(fabs(b->delta), fabs(a->delta));
    order = order ? order : HP_ORDER(a->function[HP_BEFORE], b->function[HP_BEFORE]);
    return order ? order : HP_ORDER(a->function[HP_AFTER], b->function[HP_AFTER]);
}

static hp_causes rank(const struct comparing *c) {
    hp_weight before = c->work[HP_BEFORE].profile->total * c->scale,
              after = c->work[HP_AFTER].profile->total;
    hp_weight least =
        fmax(fmax(before, after) * NOISE, c->per_call ? fabs(after - before) * WORTH_NAMING : 0);
    hp_causes causes = {0};
    for (int side = 0; side < 2; side++) {
        for (hp_function_id f = 0; f < c->work[side].profile->functions.len; f++) {
            struct hp_cause cause =
                hp_does_work(&c->work[side], f) ? cause_of(c, side, f) : (struct hp_cause){0};
            if (fabs(cause.delta) > least)
                HP_PUSH(causes, cause);
        }
    }
    HP_SORT(causes, by_size);
    size_t kept = 0;
    while (kept < causes.len && kept < MOST_CAUSES &&
           fabs(causes.at[kept].delta) >= fabs(causes.at[0].delta) * WORTH_NAMING)
        kept++;
    causes.len = kept;
    return causes;
}

/* Sets `inside_library` when the first cause calls a package as before, at a different cost. */
static hp_causes causes_in(const struct hp_diagnosis *const side[2], struct comparing c,
                           const char *packages, bool *inside_library) {
    for (int i = 0; i < 2; i++)
        c.work[i] = hp_work_new(side[i], packages);
    c.later = HP_NEW(const struct hp_edge *, side[HP_AFTER]->profile->functions.len);
    hp_causes causes = rank(&c);
    /* Perhaps everything merely ran more or less often. */
    c.per_call = causes.len > 0;
    if (!c.per_call)
        causes = rank(&c);
    HP_EACH (cause, causes) {
        if (cause->function[HP_BEFORE] == HP_NONE || cause->function[HP_AFTER] == HP_NONE) {
            cause->why = hp_format("it is %s", cause->delta > 0 ? "new" : "gone");
            continue;
        }
        struct difference main;
        compare(&c, cause->function, &main);
        cause->why = describe(&c, &main);
        if (cause == causes.at)
            *inside_library = main.call[HP_BEFORE].callee != HP_NONE &&
                              main.call[HP_AFTER].callee != HP_NONE &&
                              !(fabs(main.call[HP_BEFORE].calls - main.call[HP_AFTER].calls) > 0) &&
                              !c.work[HP_BEFORE].editable[main.call[HP_BEFORE].callee];
    }
    for (int i = 0; i < 2; i++)
        hp_work_free(&c.work[i]);
    free(c.later);
    return causes;
}

static bool is_among(const hp_causes *causes, const struct hp_cause *cause) {
    HP_EACH (other, *causes)
        if (memcmp(other->function, cause->function, sizeof cause->function) == 0)
            return true;
    return false;
}

hp_causes hp_find_causes(const struct hp_diagnosis *const side[2],
                         hp_function_id *const partners[2], double scale) {
    struct comparing c = {.partners = partners, .scale = scale, .per_call = true};
    bool inside_library = false;
    hp_causes causes = causes_in(side, c, NULL, &inside_library);
    if (!inside_library)
        return causes;
    hp_causes deeper = causes_in(side, c, "*", &inside_library);
    if (deeper.len && !is_among(&causes, deeper.at) &&
        deeper.at[0].delta / causes.at[0].delta >= 0.5) {
        deeper.at[0].in_library = true;
        HP_PUSH(causes, deeper.at[0]);
        deeper.at[0].why = NULL;
    }
    hp_causes_free(&deeper);
    return causes;
}

void hp_causes_free(hp_causes *causes) {
    HP_EACH (cause, *causes)
        free(cause->why);
    free(causes->at);
}
