#include "findings/suspects.h"

#include "analyze/bounds/edges.h"

/* How much a function keeps of the work that is done in it, and of the suspicion that its callees
 * pass on. The values were set on real fixes: see tests/realfix. */
struct keeping {
    double work, suspicion;
    bool like_library; /* what it does not keep counts as its callers' work */
};

static const struct keeping USUAL = {0.7, 0.4, false};

/* It decides how often its callee runs. */
static const struct keeping LOOP = {0.7, 0.7, false};

/* It only hands the call on. */
static const struct keeping RELAY = {0.7, 0.15, false};

/* It is the top of the program, and would be above any cost. */
static const struct keeping DRIVER = {0.7, 0, false};

/* Its callers decide what it costs. */
static const struct keeping HELPER = {0.25, 0.1, true};

/* Building fewer objects is as likely a fix as building them faster. */
static const struct keeping CONSTRUCTOR = {0.5, 0.15, true};

/* It is a step of a copy or a pickle that somebody else began. */
static const struct keeping HOOK = {0.01, 0, true};

static const struct keeping LIBRARY = {0, 0, true};

struct amount {
    hp_weight work, suspicion;
};

static const char hooks[] =
    "__deepcopy__|__copy__|__reduce__|__reduce_ex__|__getstate__|__setstate__";

enum { MAX_ROUNDS = 200, MAX_RELAYS = 3, LOOP_CALLS = 10, SEVERAL_CALLERS = 3, MANY_OBJECTS = 100 };

/* Shares of the total that are not worth passing on, and not worth ranking. */
static const double CRUMB = 0.0005, TRIFLE = 0.002;

struct ranking {
    const struct hp_work *work;
    struct hp_suspect *suspects; /* by function */
    struct keeping *keeping;     /* by function; zero until it is needed */
    struct amount *waiting;      /* by function: received, and not yet passed on */
    struct amount *kept;         /* by function */
    hp_ids next;                 /* the functions that have some waiting */
};

/* Used from several places, none of which has nearly all of its time. */
static bool is_shared(const struct hp_profile *p, hp_function_id f) {
    const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
    return heaviest && p->first_in[f + 1] - p->first_in[f] >= SEVERAL_CALLERS &&
           !(p->functions.at[f].calls > p->functions.at[f].primitive_calls) &&
           heaviest->total < hp_total_of(p, f) * 0.9;
}

/* A few of its calls take nearly all of its time, so the cost comes with their arguments. */
static bool depends_on_arguments(const struct hp_profile *p, hp_function_id f) {
    for (int relay = 0; relay < MAX_RELAYS; relay++) {
        const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
        double part = heaviest ? heaviest->calls / p->functions.at[f].primitive_calls : NAN;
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

static bool is_driver(const struct hp_work *work, hp_function_id f) {
    const struct hp_profile *p = work->profile;
    if (hp_is_module(p, f)) {
        HP_EACH (module, work->placed_modules)
            if (work->importer[*module] == f)
                return false;
        return true;
    }
    const struct hp_edge *heaviest = hp_heaviest_call_of(p, f);
    return !(p->functions.at[f].calls > 1) && hp_share(p, hp_total_of(p, f)) > 0.5 &&
           (!heaviest ||
            (hp_is_module(p, heaviest->caller) && work->importer[heaviest->caller] == HP_NONE));
}

static struct keeping judge(const struct hp_work *work, hp_function_id f) {
    const struct hp_profile *p = work->profile;
    struct hp_str name = hp_bare_name(p, f);
    if (hp_glob(hooks, name))
        return HOOK;
    if (is_shared(p, f) || depends_on_arguments(p, f) || runs_at_import(work, f))
        return HELPER;
    if (hp_glob("__init__|__new__", name) && p->functions.at[f].calls >= MANY_OBJECTS &&
        work->of[f] >= hp_total_of(p, f) / 2)
        return CONSTRUCTOR;
    hp_calls calls = hp_calls_of(work, f);
    bool loops = calls.len && calls.at[0].calls >= p->functions.at[f].calls * LOOP_CALLS;
    bool relays = calls.len <= 2;
    free(calls.at);
    return loops ? LOOP : is_driver(work, f) ? DRIVER : relays ? RELAY : USUAL;
}

static struct keeping keeping_of(const struct ranking *r, hp_function_id f) {
    if (!r->work->editable[f])
        return LIBRARY;
    if (r->keeping[f].work == 0)
        r->keeping[f] = judge(r->work, f);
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
    struct keeping keeping = keeping_of(r, f);
    struct amount left = {came.work * (1 - keeping.work), came.suspicion * (1 - keeping.suspicion)};
    r->waiting[f] = (struct amount){0};
    r->kept[f].work += came.work - left.work;
    r->kept[f].suspicion += came.suspicion - left.suspicion;
    if (r->work->editable[f] && !keeping.like_library)
        left = (struct amount){0, left.work + left.suspicion};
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

static int by_score(const void *left, const void *right) {
    const struct hp_suspect *a = left, *b = right;
    int order = HP_ORDER(b->score, a->score);
    return order ? order : HP_ORDER(a->function, b->function);
}

/* A caller of several separate costs is a cure for only one of them. */
static hp_weight score_of(const struct ranking *r, hp_function_id f) {
    if (r->kept[f].suspicion == 0)
        return r->kept[f].work;
    hp_calls calls = hp_calls_of(r->work, f);
    double main_part =
        calls.len ? fmin(calls.at[0].total / hp_total_of(r->work->profile, f), 1) : 0;
    free(calls.at);
    return r->kept[f].work + r->kept[f].suspicion * main_part;
}

/* The first should also cover most of the time. The others need not: they may be separate costs. */
static void lift_the_neck(const struct ranking *r, hp_suspects *suspects) {
    const struct hp_profile *p = r->work->profile;
    struct hp_suspect *neck = NULL;
    double best = 0, highest = 0;
    HP_EACH (s, *suspects)
        highest = fmax(highest, s->score);
    HP_EACH (s, *suspects) {
        double merit = s->score * fmax(hp_share(p, hp_total_of(p, s->function)), s->score);
        if (merit > best && s->score >= highest / 2) {
            neck = s;
            best = merit;
        }
    }
    if (neck)
        neck->score = nextafter(highest, 2);
}

hp_suspects hp_rank_suspects(const struct hp_diagnosis *d, const struct hp_work *work) {
    const struct hp_profile *p = d->profile;
    struct ranking r = {
        .work = work,
        .suspects = HP_NEW(struct hp_suspect, p->functions.len),
        .keeping = HP_NEW(struct keeping, p->functions.len),
        .waiting = HP_NEW(struct amount, p->functions.len),
        .kept = HP_NEW(struct amount, p->functions.len),
    };
    for (hp_function_id f = 0; f < p->functions.len; f++)
        r.suspects[f] = (struct hp_suspect){f, .work = work->of[f]};
    leave_out_waiting(d, r.suspects);
    spread(&r);
    hp_suspects ranked = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        struct hp_suspect suspect = r.suspects[f];
        hp_weight score = score_of(&r, f);
        if (!(score > p->total * TRIFLE))
            continue;
        suspect.only_calls = suspect.work * keeping_of(&r, f).work < score / 2;
        suspect.score = hp_share(p, score);
        HP_PUSH(ranked, suspect);
    }
    lift_the_neck(&r, &ranked);
    HP_SORT(ranked, by_score);
    free(r.next.at);
    free(r.kept);
    free(r.waiting);
    free(r.keeping);
    free(r.suspects);
    return ranked;
}
