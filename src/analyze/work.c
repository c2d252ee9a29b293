#include "analyze/work.h"

#include "analyze/bounds/edges.h"
#include "base/sort.h"
#include "model/path.h"

enum { MAX_SWEEPS = 24, MAX_NESTING = 8 };
static const double SETTLED = 1e-3, COSTLY_MODULE = 0.02, CRUMB = 1e-4;

struct hp_str hp_package_of(const struct hp_profile *p, hp_function_id f) {
    struct hp_place place = hp_path_place(hp_file_of(p, f));
    bool installed = hp_kind_of(p, f) == HP_PYTHON && place.owner == HP_OWNER_PACKAGE;
    return installed ? hp_place_package(place) : hp_str("");
}

static bool *find_editable(const struct hp_profile *p, const struct hp_context *context,
                           const char *packages) {
    bool *editable = HP_NEW(bool, p->functions.len), any = false;
    enum { UNKNOWN, YES, NO };
    uint8_t *of_file = HP_NEW(uint8_t, p->strings.strings.len);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        uint8_t *known = &of_file[p->functions.at[f].key.file];
        if (context->yours[f] || context->standing[f] != HP_LIBRARY)
            *known = YES;
        else if (*known == UNKNOWN && packages)
            *known = hp_package_of(p, f).len && hp_glob(packages, hp_package_of(p, f)) ? YES : NO;
    }
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        editable[f] = hp_kind_of(p, f) == HP_PYTHON && of_file[p->functions.at[f].key.file] == YES;
        any = any || editable[f];
    }
    free(of_file);
    bool has_python = any || hp_has_kind(p, HP_PYTHON);
    for (hp_function_id f = 0; !any && f < p->functions.len; f++)
        editable[f] = has_python ? hp_kind_of(p, f) == HP_PYTHON
                                 : hp_is_function(p, f) && context->roles[f] == HP_WORK &&
                                       !hp_is_unresolved(p, f);
    return editable;
}

static bool can_hold(const struct hp_profile *p, hp_function_id f, hp_function_id inner) {
    const struct hp_function_key *outer = &p->functions.at[f].key,
                                 *key = &p->functions.at[inner].key;
    return f != inner && outer->file == key->file && outer->line <= key->line;
}

/* A generator is run by whoever consumes it, so its holder may have to be told by its line. */
static hp_function_id find_holder(const struct hp_profile *p, hp_function_id inner,
                                  const hp_ids *in_file) {
    hp_function_id best = HP_NONE;
    HP_EACH_CALLER (edge, p, inner)
        if (can_hold(p, edge->caller, inner) &&
            (best == HP_NONE || hp_line_of(p, edge->caller) > hp_line_of(p, best)))
            best = edge->caller;
    if (best != HP_NONE && !hp_str_ends(hp_name_of(p, inner), "<genexpr>"))
        return best;
    HP_EACH (f, *in_file)
        if (!hp_str_ends(hp_name_of(p, *f), "<lambda>") &&
            hp_line_of(p, *f) <= hp_line_of(p, inner) &&
            (best == HP_NONE || hp_line_of(p, *f) > hp_line_of(p, best)))
            best = *f;
    return best == HP_NONE ? inner : best;
}

static void find_holders(struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    hp_ids *by_file = HP_NEW(hp_ids, p->strings.strings.len), inner = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        work->holder[f] = f;
        hp_ids *list = hp_is_comprehension(p, f) ? &inner : &by_file[p->functions.at[f].key.file];
        if (work->editable[f])
            HP_PUSH(*list, f);
    }
    HP_EACH (f, inner)
        work->holder[*f] = find_holder(p, *f, &by_file[p->functions.at[*f].key.file]);
    HP_EACH (f, inner) {
        hp_function_id holder = work->holder[*f];
        for (int left = MAX_NESTING; left && hp_is_comprehension(p, holder); left--)
            holder = work->holder[holder];
        work->holder[*f] = hp_is_comprehension(p, holder) ? *f : holder;
        if (work->holder[*f] != *f) {
            work->next_held[*f] = work->next_held[holder];
            work->next_held[holder] = *f;
        }
    }
    for (size_t i = 0; i < p->strings.strings.len; i++)
        free(by_file[i].at);
    free(by_file);
    free(inner.at);
}

static bool starts_import(const struct hp_work *work, hp_function_id f) {
    return work->imports && work->imports->set.is_member[f] && !work->editable[f] &&
           !hp_is_module(work->profile, f);
}

struct load {
    hp_function_id function;
    hp_weight time;
};

static int by_load(const void *left, const void *right) {
    const struct load *a = left, *b = right;
    int order = HP_ORDER(b->time, a->time);
    return order ? order : HP_ORDER(a->function, b->function);
}

static void find_importers(struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    HP_VEC(struct load) modules = {0}, room = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (!work->editable[f] || !(hp_total_of(p, f) >= p->total * COSTLY_MODULE))
            continue;
        hp_weight importing = 0;
        HP_EACH_CALLEE (edge, p, f)
            importing += starts_import(work, edge->callee) ? edge->total : 0;
        if (importing > 0)
            HP_PUSH(room, {f, importing});
        if (hp_is_module(p, f))
            HP_PUSH(modules, {f, hp_total_of(p, f)});
    }
    HP_SORT(modules, by_load);
    HP_EACH (module, modules) {
        struct load *tightest = NULL;
        HP_EACH (importer, room)
            if (importer->time >= module->time &&
                hp_total_of(p, importer->function) > module->time &&
                (!tightest || importer->time < tightest->time))
                tightest = importer;
        if (tightest) {
            tightest->time -= module->time;
            work->importer[module->function] = tightest->function;
            HP_PUSH(work->placed_modules, module->function);
        }
    }
    free(modules.at);
    free(room.at);
}

void hp_share_out_stacks(struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    hp_function_id *nearest = hp_new_ids(p->nodes.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        nearest[n] = work->editable[node->function] ? work->holder[node->function]
                     : hp_is_gap(p, n)              ? HP_NONE
                                                    : nearest[node->parent];
        if (nearest[n] != HP_NONE)
            work->of[nearest[n]] += node->self;
    }
    free(nearest);
}

void hp_share_out_rows(struct hp_work *work) {
    for (hp_function_id f = 0; f < work->profile->functions.len; f++)
        if (work->editable[f])
            work->of[work->holder[f]] += fmax(work->profile->functions.at[f].self, 0);
}

/* The part of a call that comes back into editable code. */
static hp_weight called_back(const struct hp_work *work, const double *returning,
                             const struct hp_edge *edge) {
    hp_weight time = hp_edge_time(work->profile, edge);
    return work->editable[edge->callee] ? time
                                        : fmax(time - edge->self, 0) * returning[edge->callee];
}

/* The libraries' functions that lead to editable code, nearest first. */
static hp_ids callers_of_editable(const struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    bool *seen = HP_NEW(bool, p->functions.len);
    hp_ids found = {0};
    for (size_t i = 0; i < p->functions.len + found.len; i++) {
        hp_function_id f =
            i < p->functions.len ? (hp_function_id)i : found.at[i - p->functions.len];
        if (i < p->functions.len && !work->editable[f])
            continue;
        HP_EACH_CALLER (edge, p, f) {
            if (!(edge->total > p->total * CRUMB))
                continue;
            if (!work->editable[edge->caller] && !seen[edge->caller] &&
                !starts_import(work, edge->caller))
                HP_PUSH(found, edge->caller);
            seen[edge->caller] = true;
        }
    }
    free(seen);
    return found;
}

/* By function: the likely fraction of its callees' time that is spent in editable code. */
static double *returning_fractions(const struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    double *returning = HP_NEW(double, p->functions.len), moved = 1;
    hp_ids order = callers_of_editable(work);
    for (int sweep = 0; sweep < MAX_SWEEPS && moved > SETTLED; sweep++) {
        moved = 0;
        HP_EACH (f, order) {
            hp_weight all = 0, back = 0;
            HP_EACH_CALLEE (edge, p, *f) {
                all += edge->callee == *f ? 0 : hp_edge_time(p, edge);
                back += edge->callee == *f ? 0 : called_back(work, returning, edge);
            }
            double fraction = all > 0 ? back / all : 0;
            moved = fmax(moved, (fraction - returning[*f]) * hp_share(p, all));
            returning[*f] = fraction;
        }
    }
    free(order.at);
    return returning;
}

void hp_share_out_edges(struct hp_work *work) {
    const struct hp_profile *p = work->profile;
    double *returning = returning_fractions(work);
    hp_share_out_rows(work);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (work->editable[f])
            HP_EACH_CALLEE (edge, p, f)
                work->of[work->holder[f]] +=
                    hp_edge_time(p, edge) - called_back(work, returning, edge);
    HP_EACH (module, work->placed_modules)
        work->of[work->importer[*module]] -= hp_total_of(p, *module);
    free(returning);
}

struct hp_work hp_work_new(const struct hp_diagnosis *d, const char *packages) {
    const struct hp_profile *p = d->profile;
    struct hp_work work = {
        .profile = p,
        .editable = find_editable(p, &d->context, packages),
        .holder = hp_new_ids(p->functions.len),
        .next_held = hp_new_ids(p->functions.len),
        .importer = hp_new_ids(p->functions.len),
        .of = HP_NEW(hp_weight, p->functions.len),
    };
    HP_EACH (category, d->categories)
        work.imports = category->traits->runs_modules ? category : work.imports;
    find_holders(&work);
    if (work.imports)
        find_importers(&work);
    hp_evidence(p)->share_out(&work);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (work.next_held[f] == HP_NONE)
            work.of[f] = fmin(work.of[f], hp_total_of(p, f));
    return work;
}

void hp_work_free(struct hp_work *work) {
    free(work->editable);
    free(work->holder);
    free(work->next_held);
    free(work->importer);
    free(work->placed_modules.at);
    free(work->of);
}

hp_weight hp_own_time(const struct hp_work *work, hp_function_id f) {
    hp_weight sum = 0;
    for (; f != HP_NONE; f = work->next_held[f])
        sum += fmax(work->profile->functions.at[f].self, 0);
    return sum;
}

static int by_callee(const void *left, const void *right) {
    return HP_ORDER(((const struct hp_edge *)left)->callee,
                    ((const struct hp_edge *)right)->callee);
}

static int by_time(const void *left, const void *right) {
    const struct hp_edge *a = left, *b = right;
    int order = HP_ORDER(b->total, a->total);
    return order ? order : by_callee(a, b);
}

/* In `sum(g(x) for x in xs)`, most of sum's time is the caller's own generator. */
static hp_weight time_in_generators(const struct hp_work *work, hp_function_id f,
                                    hp_function_id consumer) {
    hp_weight sum = 0;
    for (hp_function_id part = work->next_held[f]; part != HP_NONE; part = work->next_held[part])
        HP_EACH_CALLER (edge, work->profile, part)
            sum += edge->caller == consumer ? edge->total : 0;
    return sum;
}

hp_calls hp_calls_of(const struct hp_work *work, hp_function_id f) {
    const struct hp_profile *p = work->profile;
    hp_calls calls = {0};
    for (hp_function_id part = f; part != HP_NONE; part = work->next_held[part])
        HP_EACH_CALLEE (edge, p, part)
            if (work->holder[edge->callee] != f && !hp_is_false_edge(p, edge))
                HP_PUSH(calls, *edge);
    HP_EACH (module, work->placed_modules)
        if (work->importer[*module] == f)
            HP_PUSH(calls, {f, *module, .total = hp_total_of(p, *module), .calls = 1});
    HP_SORT(calls, by_callee);
    size_t kept = 0;
    HP_EACH (call, calls) {
        struct hp_edge *last = kept ? &calls.at[kept - 1] : NULL;
        if (last && last->callee == call->callee) {
            last->self += call->self;
            last->total += call->total;
            last->calls += call->calls;
        } else {
            calls.at[kept++] = *call;
        }
    }
    calls.len = kept;
    HP_EACH (call, calls)
        call->total = isnan(call->total) ? 0
                                         : fmax(fmin(call->total, hp_total_of(p, call->callee)) -
                                                    time_in_generators(work, f, call->callee),
                                                0);
    HP_SORT(calls, by_time);
    return calls;
}
