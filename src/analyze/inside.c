#include "analyze/inside.h"

#include "analyze/bounds/edges.h"
#include "model/path.h"

/* Less than this fraction of the category is noise, and a long tail of it. */
static const double SMALLEST = 0.002;

static hp_weight *seen_beneath(const struct hp_function_set *set) {
    const struct hp_profile *p = set->profile;
    hp_weight *seen = HP_NEW(hp_weight, p->functions.len);
    hp_node_id *covered = HP_NEW(hp_node_id, p->functions.len);
    HP_EACH (entry, set->entries) {
        for (hp_node_id n = *entry; n < p->nodes.at[*entry].end; n++) {
            const struct hp_node *node = &p->nodes.at[n];
            if (n >= covered[node->function]) {
                covered[node->function] = node->end;
                seen[node->function] += node->total;
            }
        }
    }
    HP_EACH (f, set->members)
        seen[*f] = fmax(seen[*f], fmax(p->functions.at[*f].total, p->functions.at[*f].self));
    free(covered);
    return seen;
}

static struct hp_function_cost row_beneath(const struct hp_function_set *set, hp_function_id f,
                                           hp_weight seen, hp_weight lost) {
    const struct hp_profile *p = set->profile;
    const struct hp_function *function = &p->functions.at[f];
    struct hp_function_cost row = hp_function_cost(f, hp_cost_seen(p, seen, lost));
    if (set->fraction_beneath)
        row.cost = hp_cost_between(p, function->total - set->most_outside[f],
                                   function->total * set->fraction_beneath[f],
                                   fmin(function->total, set->most_beneath[f]));
    if (function->scaled)
        row.cost.certainty = HP_ESTIMATE;
    if (set->is_member[f] || row.cost.low >= function->total * 0.999)
        row.calls = function->calls;
    row.cost = hp_cost_part_of(row.cost, set->cost);
    return row;
}

static bool is_module_body(const struct hp_profile *p, hp_function_id f) {
    return p->measure.method == HP_IMPORTS || hp_is_module(p, f);
}

/* The category's own Python functions, and frames that only pass the work on, say nothing new. */
static bool says_something(const struct hp_function_set *set, const struct hp_context *context,
                           const struct hp_function_cost *row) {
    const struct hp_profile *p = set->profile;
    hp_function_id f = row->function;
    if (!hp_is_function(p, f) || context->roles[f] != HP_WORK || hp_is_unresolved(p, f) ||
        hp_glob("<built-in method builtins.exec>|<built-in method exec>|exec", hp_name_of(p, f)))
        return false;
    if (is_module_body(p, f))
        return true;
    if (set->is_member[f] && !hp_is_native(p, f) && hp_evidence(p)->shows_all)
        return false;
    bool shell = row->cost.value >= set->cost.value * 0.8 &&
                 !(p->functions.at[f].self >= set->cost.value * 0.25);
    return !shell || !(set->is_member[f] || hp_is_comprehension(p, f));
}

static hp_function_id heaviest_caller(const struct hp_profile *p, hp_function_id f) {
    const struct hp_edge *edge = hp_heaviest_call_of(p, f);
    return edge ? edge->caller : HP_NONE;
}

/* The modules of a package go together. One of the user's stands alone. */
static struct hp_str group_of(const struct hp_profile *p, hp_function_id f) {
    struct hp_str name = hp_name_of(p, f), file = hp_file_of(p, f);
    if (p->measure.method == HP_IMPORTS)
        return hp_str_field(&name, '.');
    struct hp_str package = hp_place_package(hp_path_place(file));
    return package.len ? package : file;
}

static void mark_repeats(const struct hp_function_set *set, hp_function_costs *inside) {
    enum { MAX_HOPS = 6 };
    const struct hp_profile *p = set->profile;
    bool *listed = HP_NEW(bool, p->functions.len);
    struct hp_interner packages = {0};
    HP_EACH (row, *inside) {
        hp_function_id above = heaviest_caller(p, row->function);
        for (int hop = 0;
             hop < MAX_HOPS && above != HP_NONE && !listed[above] && !set->is_member[above]; hop++)
            above = heaviest_caller(p, above);
        row->repeats = above != HP_NONE && listed[above] &&
                       (!set->is_member[above] || is_module_body(p, above));
        size_t known = packages.strings.len;
        if (is_module_body(p, row->function))
            row->repeats |= hp_intern(&packages, group_of(p, row->function)) < known;
        listed[row->function] = true;
    }
    hp_interner_free(&packages);
    free(listed);
}

/* Without callers, a member with a smaller total than another is taken to run beneath it. */
static bool is_entry(const struct hp_function_set *set, hp_function_id f) {
    const struct hp_profile *p = set->profile;
    HP_EACH_CALLER (edge, p, f)
        if (!set->is_member[edge->caller])
            return true;
    if (p->first_in[f] < p->first_in[f + 1])
        return hp_most_from_root(p, f) > 0;
    HP_EACH (other, set->members)
        if (p->functions.at[*other].total > p->functions.at[f].total + p->rounding)
            return false;
    return true;
}

/* Among the functions that span most of the set, the outermost entry has the fewest outer calls
 * and the one that recurses has the most calls. */
void hp_count_calls(const struct hp_function_set *set, double *outer_calls, double *calls) {
    const struct hp_profile *p = set->profile;
    double fewest = NAN;
    *calls = *outer_calls = NAN;
    HP_EACH (f, set->members) {
        const struct hp_function *function = &p->functions.at[*f];
        if (!(function->total >= set->cost.value * 0.8 && function->primitive_calls > 0))
            continue;
        *calls = fmax(*calls, function->calls);
        fewest = fmin(fewest, function->primitive_calls);
        if (is_entry(set, *f))
            *outer_calls = fmin(*outer_calls, function->primitive_calls);
    }
    *outer_calls = isnan(*outer_calls) ? fewest : *outer_calls;
}

hp_function_costs hp_look_inside(const struct hp_function_set *set,
                                 const struct hp_context *context) {
    const struct hp_profile *p = set->profile;
    hp_function_costs inside = {0};
    hp_weight *seen = seen_beneath(set);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (seen[f] == 0 && !(set->fraction_beneath && set->fraction_beneath[f] > 0))
            continue;
        struct hp_function_cost row = row_beneath(set, f, seen[f], context->lost);
        if (row.cost.value > set->cost.value * SMALLEST && says_something(set, context, &row))
            HP_PUSH(inside, row);
    }
    free(seen);
    hp_sort_function_costs(&inside);
    mark_repeats(set, &inside);
    return inside;
}
