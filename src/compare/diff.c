#include "compare/diff.h"

#include "base/sort.h"
#include "compare/pairing.h"

/* Collects rows under keys that both sides share. */
struct collector {
    struct hp_diff *diff;
    hp_changes *changes;
    struct hp_interner keys;
};

/* NULL where the input does not say. */
static const char *clock_of(const struct hp_profile *p) {
    struct hp_str event = hp_str(p->measure.event && hp_is_timed(p) ? p->measure.event : "");
    return hp_glob("*wall*|*Wall*", event)             ? "wall time"
           : hp_glob("*cpu*|*CPU*|task-clock*", event) ? "CPU time"
                                                       : NULL;
}

static bool clocks_differ(const struct hp_profile *a, const struct hp_profile *b) {
    return clock_of(a) && clock_of(b) && strcmp(clock_of(a), clock_of(b)) != 0;
}

bool hp_comparable(const struct hp_profile *a, const struct hp_profile *b) {
    return a->measure.method == b->measure.method &&
           strcmp(a->measure.unit, b->measure.unit) == 0 && !clocks_differ(a, b);
}

bool hp_fail_incomparable(const struct hp_profile *before, const struct hp_profile *after,
                          struct hp_error *err) {
    if (clocks_differ(before, after))
        return hp_fail_usage(
            err,
            "cannot compare %s with %s: only wall time includes waiting; record both the same way",
            clock_of(before), clock_of(after));
    return hp_fail_usage(err,
                         "cannot compare %s %s with %s %s: they are different units, so no "
                         "difference between them means anything; record both the same way",
                         hp_method_name(before->measure.method), before->measure.unit,
                         hp_method_name(after->measure.method), after->measure.unit);
}

static struct hp_change *change_for(struct collector *c, struct hp_str key, struct hp_str name) {
    uint32_t id = hp_intern(&c->keys, key);
    if (id >= c->changes->len) {
        struct hp_change change = {hp_str_copy(name), .function = {HP_NONE, HP_NONE},
                                   .self = {NAN, NAN}};
        /* What a side does not show may still hide in its lost frames or missing rows. */
        for (int side = 0; side < 2; side++)
            change.cost[side] = c->diff->unseen[side];
        HP_PUSH(*c->changes, change);
    }
    return &c->changes->at[id];
}

static int by_size(const void *left, const void *right) {
    const struct hp_change *a = left, *b = right;
    int order = HP_ORDER(fabs(b->delta), fabs(a->delta));
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : HP_ORDER(a->function[HP_AFTER], b->function[HP_AFTER]);
    return order ? order : HP_ORDER(a->function[HP_BEFORE], b->function[HP_BEFORE]);
}

static void rank(hp_changes *changes, double scale) {
    HP_EACH (change, *changes)
        change->delta = change->cost[HP_AFTER].value - change->cost[HP_BEFORE].value * scale;
    HP_SORT(*changes, by_size);
}

static void finish(struct collector *c) {
    rank(c->changes, c->diff->scale);
    hp_interner_free(&c->keys);
}

static struct hp_change *function_change(struct collector *c, hp_function_id *const partners[2],
                                         int side, hp_function_id f, const char *category) {
    hp_function_id pair[2];
    pair[side] = f;
    pair[!side] = partners[side][f];
    char *key = hp_format("%u %u %s", pair[0], pair[1], category ? category : "");
    struct hp_change *change =
        change_for(c, hp_str(key), hp_name_of(c->diff->side[side]->profile, f));
    free(key);
    memcpy(change->function, pair, sizeof pair);
    change->category = category;
    return change;
}

static void compare_categories(struct hp_diff *diff, hp_function_id *const partners[2]) {
    struct collector categories = {.diff = diff, .changes = &diff->categories};
    struct collector callers = {.diff = diff, .changes = &diff->callers};
    struct collector origins = {.diff = diff, .changes = &diff->origins};
    for (int side = 0; side < 2; side++) {
        HP_EACH (category, diff->side[side]->categories) {
            struct hp_str name = hp_str(category->name);
            change_for(&categories, name, name)->cost[side] = category->set.cost;
            HP_EACH (caller, category->blame)
                function_change(&callers, partners, side, caller->function, category->name)
                    ->cost[side] = caller->cost;
            HP_EACH (origin, category->origins)
                function_change(&origins, partners, side, origin->function, category->name)
                    ->cost[side] = origin->cost;
        }
    }
    finish(&categories);
    finish(&callers);
    finish(&origins);
}

static void compare_functions(struct hp_diff *diff, hp_function_id *const partners[2]) {
    struct collector c = {.diff = diff, .changes = &diff->functions};
    for (int side = 0; side < 2; side++) {
        const struct hp_profile *p = diff->side[side]->profile;
        for (hp_function_id f = 0; f < p->functions.len; f++) {
            const struct hp_function *function = &p->functions.at[f];
            if (!hp_is_function(p, f))
                continue;
            struct hp_change *change = function_change(&c, partners, side, f, NULL);
            change->cost[side] = hp_cost_seen(p, fmax(fmax(function->total, function->self), 0),
                                              diff->unseen[side].high);
            if (function->scaled)
                change->cost[side].certainty = HP_ESTIMATE;
            change->self[side] = function->self;
            if (change->function[!side] == HP_NONE && !isnan(function->self))
                change->self[!side] = 0;
        }
    }
    finish(&c);
}

static void compare_paths(struct hp_diff *diff) {
    struct collector c = {.diff = diff, .changes = &diff->paths};
    hp_buffer path = {0};
    for (int side = 0; side < 2; side++) {
        const struct hp_profile *p = diff->side[side]->profile;
        size_t *length = HP_NEW(size_t, p->nodes.len);
        for (hp_node_id n = 1; n < p->nodes.len; n++) {
            const struct hp_node *node = &p->nodes.at[n];
            struct hp_str step = hp_string(p, p->frames.at[node->frame].step);
            path.len = length[node->parent]; /* in preorder, the parent's path is still there */
            hp_buffer_add(&path, step);
            length[n] = path.len;
            if (!step.len)
                continue;
            struct hp_cost *cost =
                &change_for(&c, hp_buffer_str(&path), hp_buffer_str(&path))->cost[side];
            *cost = hp_cost_seen(p, cost->value + node->total, 0);
        }
        free(length);
    }
    free(path.at);
    finish(&c);
}

static bool choose_sides(struct hp_diff *diff) {
    const struct hp_analysis *before = diff->analysis[HP_BEFORE], *after = diff->analysis[HP_AFTER];
    diff->side[HP_BEFORE] = before->joined;
    diff->side[HP_AFTER] = after->joined;
    if (before->joined && after->joined &&
        hp_comparable(before->joined->profile, after->joined->profile))
        return true;
    HP_EACH (a, before->ranked) {
        HP_EACH (b, after->ranked) {
            diff->side[HP_BEFORE] = *a;
            diff->side[HP_AFTER] = *b;
            if (hp_comparable((*a)->profile, (*b)->profile))
                return true;
        }
    }
    return false;
}

static void gather_warnings(struct hp_diff *diff) {
    const struct hp_analysis *after = diff->analysis[HP_AFTER];
    const struct hp_measure *measure = &diff->side[HP_AFTER]->profile->measure;
    diff->warnings = hp_warnings_copy(&after->warnings);
    hp_warnings_adopt(&diff->warnings, &diff->analysis[HP_BEFORE]->warnings, "before");
    if (after->diagnoses.len > 1 && diff->side[HP_AFTER] != after->joined)
        hp_warn(&diff->warnings, "profiles-left-out",
                "the inputs hold several profiles; only %s %s is compared",
                hp_method_name(measure->method), measure->unit);
}

struct hp_diff *hp_diff_new(const struct hp_analysis *before, const struct hp_analysis *after,
                            bool normalize, struct hp_error *err) {
    struct hp_diff *diff = HP_NEW(struct hp_diff, 1);
    diff->analysis[HP_BEFORE] = before;
    diff->analysis[HP_AFTER] = after;
    if (!choose_sides(diff)) {
        hp_fail_incomparable(before->ranked.at[0]->profile, after->ranked.at[0]->profile, err);
        free(diff);
        return NULL;
    }
    const struct hp_profile *sides[] = {diff->side[0]->profile, diff->side[1]->profile};
    diff->scale = normalize && sides[0]->total > 0 ? sides[1]->total / sides[0]->total : 1;
    for (int side = 0; side < 2; side++)
        diff->unseen[side] = hp_cost_seen(sides[side], 0, hp_lost_weight(sides[side]));
    hp_function_id *partners[2];
    hp_pair_functions(sides, partners);
    compare_categories(diff, partners);
    compare_functions(diff, partners);
    if (sides[0]->measure.method == HP_STORED)
        compare_paths(diff);
    else
        diff->causes = hp_find_causes(diff->side, partners, diff->scale);
    free(partners[0]);
    free(partners[1]);
    gather_warnings(diff);
    return diff;
}

hp_changes hp_own_changes(const struct hp_diff *diff) {
    hp_changes own = {0};
    HP_EACH (change, diff->functions) {
        struct hp_change copy = *change;
        if (!isnan(copy.self[HP_BEFORE] + copy.self[HP_AFTER])) {
            for (int side = 0; side < 2; side++) {
                hp_weight self = copy.self[side];
                copy.cost[side] = hp_cost_between(diff->side[side]->profile, self, self, self);
                if (change->cost[side].certainty == HP_ESTIMATE)
                    copy.cost[side].certainty = HP_ESTIMATE;
            }
        }
        HP_PUSH(own, copy);
    }
    rank(&own, diff->scale);
    return own;
}

static void free_changes(hp_changes *changes) {
    HP_EACH (change, *changes)
        free(change->name);
    free(changes->at);
}

void hp_diff_free(struct hp_diff *diff) {
    if (!diff)
        return;
    free_changes(&diff->categories);
    free_changes(&diff->callers);
    free_changes(&diff->origins);
    free_changes(&diff->functions);
    free_changes(&diff->paths);
    hp_causes_free(&diff->causes);
    hp_warnings_clear(&diff->warnings);
    free(diff);
}

hp_changes hp_replaced_functions(const struct hp_diff *diff) {
    hp_changes replaced = {0};
    HP_EACH (change, diff->functions)
        if (hp_change_status(change))
            HP_PUSH(replaced, *change);
    return replaced;
}
