#include "compare/requests.h"

#include "base/sort.h"

/* A count has changed when it moves by this factor, and by at least one call or one kilobyte. */
static const double CHANGED = 1.1;

static double factor_of(const struct hp_request_change *change, int tally) {
    double least = tally == HP_PICKLED_BYTES ? 1000 : 1;
    const double *pair = change->tallies[tally];
    if (!(fabs(pair[1] - pair[0]) >= least))
        return 1;
    return (fmax(pair[0], pair[1]) + least) / (fmin(pair[0], pair[1]) + least);
}

int hp_changed_tally(const struct hp_request_change *change) {
    int best = HP_QUERIES;
    for (int tally = HP_QUERIES; tally < HP_TALLY_COUNT; tally++)
        best = factor_of(change, tally) > factor_of(change, best) ? tally : best;
    return factor_of(change, best) >= CHANGED ? best : HP_TALLY_COUNT;
}

static struct hp_request_change pair_up(const struct hp_request *before,
                                        const struct hp_request *after) {
    struct hp_request_change change = {.request = after ? after : before};
    const struct hp_request *sides[] = {before, after};
    for (int side = 0; side < 2; side++) {
        const struct hp_request *r = sides[side] && sides[side]->count > 0 ? sides[side] : NULL;
        change.sites[side] = (struct hp_averaged_sites){r ? &r->sites : NULL, r ? r->count : 0};
        change.count[side] = r ? r->count : 0;
        change.time[side] = r ? r->lasted / r->count : NAN;
        for (int tally = HP_QUERIES; tally < HP_TALLY_COUNT; tally++)
            change.tallies[tally][side] =
                r ? hp_tally_of(&r->sites, hp_tallies[tally]) / r->count : NAN;
    }
    return change;
}

static double size_of(const struct hp_request_change *change) {
    return fabs(fmax(change->time[1], 0) - fmax(change->time[0], 0));
}

static int by_change(const void *left, const void *right) {
    const struct hp_request_change *a = left, *b = right;
    int order =
        HP_ORDER(hp_changed_tally(a) == HP_TALLY_COUNT, hp_changed_tally(b) == HP_TALLY_COUNT);
    order = order ? order : HP_ORDER(size_of(b), size_of(a));
    return order ? order : strcmp(a->request->name.at, b->request->name.at);
}

hp_request_changes hp_compare_requests(const struct hp_diagnosis *before,
                                       const struct hp_diagnosis *after) {
    hp_request_changes changes = {0};
    struct hp_interner names = {0};
    HP_EACH (r, before->requests)
        hp_intern(&names, r->name);
    bool *paired = HP_NEW(bool, before->requests.len);
    HP_EACH (r, after->requests) {
        uint32_t same = hp_interned(&names, r->name);
        if (same != HP_NONE)
            paired[same] = true;
        if (!isnan(r->count) && (same == HP_NONE || !isnan(before->requests.at[same].count)))
            HP_PUSH(changes, pair_up(same == HP_NONE ? NULL : &before->requests.at[same], r));
    }
    for (size_t i = 0; i < before->requests.len; i++)
        if (!paired[i] && !isnan(before->requests.at[i].count))
            HP_PUSH(changes, pair_up(&before->requests.at[i], NULL));
    HP_SORT(changes, by_change);
    free(paired);
    hp_interner_free(&names);
    return changes;
}
