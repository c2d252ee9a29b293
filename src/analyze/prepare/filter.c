#include "analyze/prepare/filter.h"

#include "analyze/bounds/upflow.h"
#include "model/merge.h"

static struct hp_profile *finished(struct hp_copier *c) {
    /* Samples can weigh differently, so the count of those that are left is not known. */
    c->into->samples = strcmp(c->into->measure.unit, "samples") == 0 ? c->into->total : NAN;
    hp_copier_free(c);
    hp_profile_finish(c->into);
    return c->into;
}

/* Copies the stacks that lie beneath one of `tops`, or those that do not. */
static void copy_stacks(struct hp_copier *c, const hp_ids *tops, bool beneath) {
    const struct hp_profile *p = c->from;
    hp_node_id *copies = HP_NEW(hp_node_id, p->nodes.len), end = 0;
    size_t next = 0;
    for (hp_node_id n = 0; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        if (next < tops->len && tops->at[next] == n)
            end = p->nodes.at[tops->at[next++]].end;
        if (n != HP_ROOT)
            copies[n] = hp_add_node(c->into, copies[node->parent], hp_copy_frame(c, node->frame));
        if ((n < end) == beneath)
            hp_add_sample(c->into, copies[n], node->self);
    }
    free(copies);
}

/* py-spy writes "thread (25987): MainThread", so a name may also be the last word. */
static bool is_wanted(const hp_names *patterns, struct hp_str command) {
    struct hp_str last = hp_str_from(command, (size_t)(hp_str_find_last(command, ": ") + 2));
    HP_EACH (pattern, *patterns)
        if (hp_glob(*pattern, command) || (hp_str_has(command, ": ") && hp_glob(*pattern, last)))
            return true;
    return false;
}

struct hp_profile *hp_keep_commands(const struct hp_profile *p, const hp_names *patterns) {
    hp_ids tops = {0};
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        /* In folded stacks the command is just the outermost frame. */
        bool named = node->parent == HP_ROOT || hp_kind_of(p, node->function) == HP_GROUP;
        if (named && is_wanted(patterns, hp_name_of(p, node->function))) {
            HP_PUSH(tops, n);
            n = node->end - 1;
        }
    }
    struct hp_copier c = hp_copier_new(hp_profile_new_like(p), p);
    copy_stacks(&c, &tops, true);
    free(tops.at);
    HP_EACH (row, p->rows) {
        if (row->command && is_wanted(patterns, hp_string(p, row->command))) {
            hp_copy_row(&c, row, 1);
            c.into->total += fmax(row->self, 0);
        }
    }
    /* Rounded own shares can add up to less than one inclusive row. */
    HP_EACH (row, c.into->rows)
        c.into->total = fmax(c.into->total, row->total);
    struct hp_profile *kept = finished(&c);
    if (kept->total > 0)
        return kept;
    hp_profile_free(kept);
    return NULL;
}

static hp_weight part_or_rest(hp_weight whole, hp_weight part, bool within) {
    part = fmin(part, whole);
    return rint(within ? part : whole - part);
}

/* Returns the calls into each function that were left out. */
static double *copy_edges(struct hp_copier *c, const struct hp_function_set *set,
                          const struct hp_upflow *flow, bool within) {
    const struct hp_profile *p = c->from;
    double *dropped = HP_NEW(double, p->functions.len);
    HP_EACH (edge, p->edges) {
        double beneath = set->is_member[edge->callee] ? 1 : set->fraction_beneath[edge->caller];
        hp_weight leading = flow->along[edge - p->edges.at];
        hp_weight total = part_or_rest(edge->total, edge->total * beneath + leading, within);
        double factor = !within ? 1 - beneath : leading > 0 ? 1 : beneath;
        double calls = total > 0 ? ceil(edge->calls * factor) : 0;
        dropped[edge->callee] += edge->calls - calls;
        if (total <= 0)
            continue;
        hp_function_id caller = hp_copy_function(c, edge->caller);
        struct hp_edge *copy = hp_add_edge(c->into, caller, hp_copy_function(c, edge->callee));
        copy->total = total;
        copy->self = part_or_rest(edge->self, edge->self * beneath, within);
        copy->calls = calls;
        copy->primitive_calls = ceil(edge->primitive_calls * factor);
    }
    return dropped;
}

void hp_keep_edges(struct hp_copier *c, const struct hp_function_set *set, bool within) {
    const struct hp_profile *p = c->from;
    hp_ids order = hp_all_in_call_order(set->profile);
    struct hp_upflow flow = hp_upflow_new(set, NULL, &order);
    free(order.at);
    double *dropped = copy_edges(c, set, &flow, within);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        const struct hp_function *function = &p->functions.at[f];
        double beneath = set->fraction_beneath[f];
        hp_weight total =
            part_or_rest(function->total, function->total * beneath + flow.through[f], within);
        if (!(total > 0))
            continue;
        struct hp_row *row = hp_function_row(c->into, hp_copy_function(c, f));
        row->total = total;
        row->self = part_or_rest(function->self, function->self * beneath, within);
        row->calls = function->calls - dropped[f];
        row->primitive_calls = ceil(function->primitive_calls * row->calls / function->calls);
        c->into->total += row->self;
    }
    c->into->traits |= HP_ESTIMATED;
    free(dropped);
    hp_upflow_free(&flow);
}

void hp_keep_stacks(struct hp_copier *c, const struct hp_function_set *set, bool within) {
    copy_stacks(c, &set->entries, within);
}

void hp_keep_rows(struct hp_copier *c, const struct hp_function_set *set, bool within) {
    const struct hp_profile *p = c->from;
    HP_EACH (row, p->rows)
        if (set->is_member[p->frames.at[row->frame].function] == within)
            hp_copy_row(c, row, 1);
    c->into->total = p->total;
}

struct hp_profile *hp_keep_set(const struct hp_function_set *set, bool within) {
    struct hp_copier c = hp_copier_new(hp_profile_new_like(set->profile), set->profile);
    hp_evidence(set->profile)->keep(&c, set, within);
    return finished(&c);
}
