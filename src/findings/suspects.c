#include "findings/suspects.h"

#include "analyze/bounds/edges.h"
#include "base/sort.h"
#include "findings/roles.h"

enum { MAX_ROUNDS = 200 };

/* Shares of the total that are not worth passing on, and not worth ranking. */
static const double CRUMB = 0.0005, TRIFLE = 0.002;

/* A neck covers this part of the largest total, and this part of its time counts as its work. */
static const double NECK = 0.7, NECK_WORK = 0.3;

/* With these parts of all work, one function or one category stands out, and no neck is sought. */
static const double FUNCTION_STANDS_OUT = 0.33, CATEGORY_STANDS_OUT = 0.2;

struct amount {
    hp_weight work, suspicion;
};

/* Each array is by function. */
struct ranking {
    const struct hp_work *work;
    struct hp_suspect *suspects;
    const struct hp_keeping **keeping; /* NULL until it is needed */
    struct amount *waiting;            /* received, and not yet passed on */
    struct amount *kept;
    hp_ids next; /* the functions that have some waiting */
};

static const struct hp_keeping *keeping_of(const struct ranking *r, hp_function_id f) {
    if (!r->keeping[f])
        r->keeping[f] = hp_keeping_of(r->work, f);
    return r->keeping[f];
}

static void send(struct ranking *r, hp_function_id to, struct amount amount, double part) {
    struct amount *waiting = &r->waiting[r->work->holder[to]];
    if (!(part > 0))
        return;
    if (waiting->work + waiting->suspicion == 0)
        HP_PUSH(r->next, r->work->holder[to]);
    waiting->work += amount.work * part;
    waiting->suspicion += amount.suspicion * part;
}

static void pass_to_callers(struct ranking *r, hp_function_id f, struct amount amount) {
    const struct hp_profile *p = r->work->profile;
    if (amount.work + amount.suspicion < p->total * CRUMB)
        return;
    if (hp_is_module(p, f)) {
        if (r->work->importer[f] != HP_NONE)
            send(r, r->work->importer[f], amount, 1);
        return;
    }
    hp_weight all = hp_likely_from_root(p, f);
    HP_EACH_CALLER (edge, p, f)
        all += r->work->holder[edge->caller] == f ? 0 : hp_edge_time(p, edge);
    HP_EACH_CALLER (edge, p, f)
        if (r->work->holder[edge->caller] != f)
            send(r, edge->caller, amount, hp_edge_time(p, edge) / all);
}

static void take(struct ranking *r, hp_function_id f) {
    struct amount came = r->waiting[f];
    struct hp_keeping keeping = *keeping_of(r, f);
    struct amount left = {came.work * (1 - keeping.work), came.suspicion * (1 - keeping.suspicion)};
    r->waiting[f] = (struct amount){0};
    r->kept[f].work += came.work - left.work;
    r->kept[f].suspicion += came.suspicion - left.suspicion;
    if (r->work->editable[f] && !keeping.like_library)
        left = (struct amount){0, left.work + left.suspicion};
    if (keeping.suspicion > 0 || keeping.like_library)
        pass_to_callers(r, f, left);
}

/* Waiting for a reply to a query is the query's cost; any other waiting is nobody's. */
static void leave_out_waiting(const struct hp_diagnosis *d, struct hp_suspect *suspects) {
    const struct hp_category *idle = hp_idle_category(d), *c;
    if (!idle)
        return;
    HP_EACH (f, idle->set.members)
        suspects[*f].work = 0;
    HP_EACH (row,
             *(d->context.packages_stand_in || idle->origins.len ? &idle->origins : &idle->blame)) {
        hp_weight busy = 0, *work = &suspects[row->function].work;
        for (size_t i = 0; (c = hp_known_cost_at(d, i)); i++) {
            const struct hp_function_cost *origin =
                c == idle ? NULL : hp_row_of(&c->origins, row->function);
            busy = origin ? fmax(busy, origin->cost.value) : busy;
        }
        *work = fmin(*work, fmax(*work - row->cost.value, busy));
    }
}

hp_function_id hp_smallest_above(const struct hp_work *work, hp_weight least,
                                 const char *const *passed_over) {
    const struct hp_profile *p = work->profile;
    hp_function_id best = HP_NONE;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (!hp_does_work(work, f) || (passed_over && passed_over[f]) ||
            hp_kind_of(p, f) != HP_PYTHON || !(hp_total_of(p, f) >= least))
            continue;
        int order = best == HP_NONE ? -1 : HP_ORDER(hp_total_of(p, f), hp_total_of(p, best));
        if (order < 0 || (order == 0 && work->of[f] > work->of[best]))
            best = f;
    }
    return best;
}

hp_function_id hp_find_neck(const struct hp_work *work, const char *const *passed_over) {
    const struct hp_profile *p = work->profile;
    hp_weight largest = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (hp_does_work(work, f) && !(passed_over && passed_over[f]))
            largest = fmax(largest, hp_total_of(p, f));
    return hp_smallest_above(work, largest * NECK, passed_over);
}

/* Work that is spread thinly is saved by not doing it, at the last function that is above it all.
 */
static void suspect_the_neck(const struct hp_diagnosis *d, struct ranking *r) {
    const struct hp_profile *p = d->profile;
    hp_function_id neck = hp_find_neck(r->work, NULL);
    if (neck == HP_NONE)
        return;
    hp_weight all = 0, largest = 0, known = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        all += r->suspects[f].work;
        largest = f == neck ? largest : fmax(largest, r->suspects[f].work);
    }
    const struct hp_category *c;
    for (size_t i = 0; (c = hp_known_cost_at(d, i)); i++)
        known = c == r->work->imports ? known : fmax(known, c->set.cost.value);
    bool imports = hp_is_module(p, neck) && r->work->imports &&
                   r->work->imports->set.cost.value >= hp_total_of(p, neck) * NECK;
    if (imports || (largest < all * FUNCTION_STANDS_OUT && known < all * CATEGORY_STANDS_OUT &&
                    !hp_is_top_of_program(r->work, neck)))
        send(r, neck, (struct amount){fmin(hp_total_of(p, neck), all), 0}, NECK_WORK);
}

static void spread(struct ranking *r) {
    const struct hp_profile *p = r->work->profile;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (r->suspects[f].work >= p->total * CRUMB)
            send(r, f, (struct amount){r->suspects[f].work, 0}, 1);
    for (int round = 0; round < MAX_ROUNDS && r->next.len; round++) {
        hp_ids now = r->next;
        r->next = (hp_ids){0};
        HP_EACH (f, now)
            take(r, *f);
        free(now.at);
    }
}

/* A caller of several separate costs is a cure for only one of them. */
static hp_weight kept_by(const struct ranking *r, hp_function_id f) {
    if (r->kept[f].suspicion == 0)
        return r->kept[f].work;
    hp_calls calls = hp_calls_of(r->work, f);
    double main_part =
        calls.len ? fmin(calls.at[0].total / hp_total_of(r->work->profile, f), 1) : 0;
    free(calls.at);
    return r->kept[f].work + r->kept[f].suspicion * main_part;
}

static int by_score(const void *left, const void *right) {
    const struct hp_suspect *a = left, *b = right;
    int order = HP_ORDER(b->score, a->score);
    return order ? order : HP_ORDER(a->function, b->function);
}

hp_suspects hp_rank_suspects(const struct hp_diagnosis *d, const struct hp_work *work) {
    const struct hp_profile *p = d->profile;
    struct ranking r = {
        .work = work,
        .suspects = HP_NEW(struct hp_suspect, p->functions.len),
        .keeping = HP_NEW(const struct hp_keeping *, p->functions.len),
        .waiting = HP_NEW(struct amount, p->functions.len),
        .kept = HP_NEW(struct amount, p->functions.len),
    };
    for (hp_function_id f = 0; f < p->functions.len; f++)
        r.suspects[f] = (struct hp_suspect){f, .work = work->of[f]};
    leave_out_waiting(d, r.suspects);
    suspect_the_neck(d, &r);
    spread(&r);
    hp_suspects ranked = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        struct hp_suspect suspect = r.suspects[f];
        hp_weight kept = kept_by(&r, f);
        if (!(kept > p->total * TRIFLE))
            continue;
        suspect.only_calls = suspect.work * keeping_of(&r, f)->work < kept / 2;
        suspect.score = hp_score(p, kept, hp_total_of(p, f));
        HP_PUSH(ranked, suspect);
    }
    HP_SORT(ranked, by_score);
    free(r.next.at);
    free(r.kept);
    free(r.waiting);
    free(r.keeping);
    free(r.suspects);
    return ranked;
}
