#include "analyze/prepare/restack.h"

#include "analyze/bounds/evidence.h"
#include "model/merge.h"
#include "rules/plumbing.h"

/* Stacks that share their outer frames can need different treatment, so a node has a copy for
 * each combination of these. */
enum { FOLDED = 1, BROKEN = 2, TREATMENTS = 4 };

struct restacking {
    const struct hp_profile *from;
    struct hp_copier copier;
    enum hp_role *roles;
    hp_node_id *copies[TREATMENTS];
    hp_ids pending;
};

static hp_function_id function_at(const struct hp_profile *p, hp_node_id n) {
    return n == HP_ROOT ? HP_NONE : p->frames.at[p->nodes.at[n].frame].function;
}

/* A stripped C library starts a thread from a function that has no name. */
static bool starts_thread(const struct hp_profile *p, hp_node_id n) {
    if (n == HP_ROOT || hp_is_function(p, function_at(p, p->nodes.at[n].parent)))
        return false;
    hp_function_id f = function_at(p, n);
    return hp_is_unresolved(p, f) &&
           hp_glob("libc.so*|libc-*|libpthread*|ld-musl*", hp_module_of(p, f));
}

/* Folded stacks do not say that perf made them, but an unknown frame at their outer end, or just
 * inside the command's name, shows that it lost its way. */
static bool starts_unknown(const struct hp_profile *p, hp_node_id n) {
    hp_node_id parent = p->nodes.at[n].parent;
    return !(p->traits & HP_UNWOUND) && hp_evidence(p)->has_stacks &&
           (parent == HP_ROOT || p->nodes.at[parent].parent == HP_ROOT) &&
           hp_str_is(hp_name_of(p, function_at(p, n)), "[unknown]") &&
           (parent == HP_ROOT || (hp_kind_of(p, function_at(p, parent)) != HP_GAP &&
                                  !hp_is_unresolved(p, function_at(p, parent))));
}

static uint8_t *find_treatments(const struct restacking *s, bool fold_plumbing) {
    const struct hp_profile *p = s->from;
    uint8_t *treatment = HP_NEW(uint8_t, p->nodes.len);
    if ((p->traits & HP_UNWOUND) && hp_evidence(p)->has_stacks)
        treatment[HP_ROOT] = BROKEN;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        hp_function_id f = function_at(p, n);
        hp_node_id parent = p->nodes.at[n].parent;
        treatment[n] = treatment[parent] | (starts_unknown(p, n) ? BROKEN : 0);
        if (fold_plumbing && hp_kind_of(p, f) == HP_PYTHON)
            treatment[n] |= FOLDED;
        if ((treatment[n] & BROKEN) &&
            (s->roles[f] == HP_START_UP || hp_kind_of(p, f) == HP_GAP || starts_thread(p, parent)))
            treatment[n] &= (uint8_t)~BROKEN;
    }
    return treatment;
}

static hp_node_id copy_stack(struct restacking *s, hp_node_id n, unsigned treatment) {
    const struct hp_profile *p = s->from;
    struct hp_profile *into = s->copier.into;
    if (!s->copies[treatment]) {
        s->copies[treatment] = hp_new_ids(p->nodes.len);
        s->copies[treatment][HP_ROOT] = HP_ROOT;
    }
    hp_node_id *copies = s->copies[treatment];
    for (; copies[n] == HP_NONE; n = p->nodes.at[n].parent)
        HP_PUSH(s->pending, n);
    hp_node_id copy = copies[n];
    while (s->pending.len) {
        hp_function_id above = function_at(p, n);
        n = s->pending.at[--s->pending.len];
        hp_function_id f = function_at(p, n);
        bool outermost = p->traits & HP_UNWOUND ? hp_is_function(p, f) && !hp_is_function(p, above)
                                                : starts_unknown(p, n);
        if ((treatment & BROKEN) && outermost)
            copy = hp_add_node(into, copy, hp_add_gap(into));
        if (!(treatment & FOLDED) || s->roles[f] == HP_WORK || !hp_is_native(p, f))
            copy = hp_add_node(into, copy, hp_copy_frame(&s->copier, p->nodes.at[n].frame));
        copies[n] = copy;
    }
    if ((treatment & BROKEN) && !hp_is_function(p, function_at(p, n)))
        return hp_add_node(into, copy, hp_add_gap(into));
    return copy;
}

void hp_restack(struct hp_profile **profile, bool fold_plumbing) {
    const struct hp_profile *p = *profile;
    fold_plumbing = fold_plumbing && hp_has_kind(p, HP_PYTHON) && hp_has_kind(p, HP_NATIVE);
    bool may_be_broken =
        (p->traits & HP_UNWOUND) || hp_interned(&p->strings, hp_str("[unknown]")) != HP_NONE;
    if (p->nodes.len == 1 || (!fold_plumbing && !may_be_broken))
        return;
    hp_map_free(&(*profile)->node_index); /* a third of its memory, and no longer needed */
    struct restacking s = {p, hp_copier_new(hp_profile_new_like(p), p), .roles = hp_roles(p)};
    struct hp_profile *into = s.copier.into;
    uint8_t *treatment = find_treatments(&s, fold_plumbing);
    for (hp_node_id n = 0; n < p->nodes.len; n++)
        if (p->nodes.at[n].self > 0)
            hp_add_sample(into, copy_stack(&s, n, treatment[n]), p->nodes.at[n].self);
    HP_EACH (row, p->rows)
        hp_copy_row(&s.copier, row, 1);
    into->total = p->total;

    for (int i = 0; i < TREATMENTS; i++)
        free(s.copies[i]);
    free(treatment);
    free(s.pending.at);
    free(s.roles);
    hp_copier_free(&s.copier);
    hp_profile_free(*profile);
    *profile = into;
}
