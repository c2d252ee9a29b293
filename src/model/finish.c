/* Derives each function's cost, and the edges of a profile that has stacks. */
#include "model/order.h"

static void sum_nodes(struct hp_profile *p) {
    /* Whatever recurs on a stack is charged at its outermost node, which covers ids up to here. */
    hp_node_id *covered = HP_NEW(hp_node_id, p->functions.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        if (node->self > 0)
            p->functions.at[hp_real_function(p, n)].self += node->self;
        if (n >= covered[node->function]) {
            covered[node->function] = node->end;
            p->functions.at[node->function].total += node->total;
        }
    }
    free(covered);
}

static void derive_edges(struct hp_profile *p) {
    hp_ids covered = {0};
    hp_map_free(&p->edge_index);
    p->edges.len = 0;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        hp_function_id caller = p->nodes.at[node->parent].function;
        if (!hp_is_function(p, caller) || !hp_is_function(p, node->function))
            continue;
        struct hp_edge *edge = hp_add_edge(p, caller, node->function);
        size_t index = (size_t)(edge - p->edges.at);
        if (index >= covered.len) {
            HP_PUSH(covered, 0);
            edge->calls = edge->primitive_calls = NAN;
        }
        edge->self += node->self;
        if (n >= covered.at[index]) {
            covered.at[index] = node->end;
            edge->total += node->total;
        }
    }
    free(covered.at);
}

/* Rows of one function and command can overlap, so only the largest is sure. */
static void sum_rows(struct hp_profile *p) {
    HP_EACH (function, p->functions)
        function->self = function->total = function->calls = function->primitive_calls = 0;
    for (size_t i = 0; i < p->rows.len;) {
        hp_function_id f = p->frames.at[p->rows.at[i].frame].function;
        hp_string_id command = p->rows.at[i].command;
        struct hp_function *function = &p->functions.at[f];
        hp_weight self = 0, largest = NAN;
        for (; i < p->rows.len && p->rows.at[i].command == command &&
               p->frames.at[p->rows.at[i].frame].function == f;
             i++) {
            const struct hp_row *row = &p->rows.at[i];
            self += row->self;
            largest = fmax(largest, row->total);
            function->calls += row->calls;
            function->primitive_calls += row->primitive_calls;
        }
        function->self += self;
        function->total += p->measure.evidence == HP_FLAT && self > largest ? self : largest;
    }
}

/* A table's trees can name callers that have no row, and give totals that its rows lack. */
static void sum_rows_and_nodes(struct hp_profile *p) {
    hp_weight *in_trees = HP_NEW(hp_weight, p->functions.len);
    bool *has_row = HP_NEW(bool, p->functions.len);
    for (hp_function_id f = 0; f < p->functions.len; f++)
        in_trees[f] = p->functions.at[f].total;
    HP_EACH (row, p->rows)
        has_row[p->frames.at[row->frame].function] = true;
    sum_rows(p);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        struct hp_function *function = &p->functions.at[f];
        if (!has_row[f])
            function->total = function->calls = function->primitive_calls = NAN;
        if (in_trees[f] > 0)
            function->total = fmax(function->total, in_trees[f]);
    }
    free(has_row);
    free(in_trees);
}

static void find_hot_lines(struct hp_profile *p) {
    hp_weight *of_frame = HP_NEW(hp_weight, p->frames.len);
    hp_weight *best = HP_NEW(hp_weight, p->functions.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++)
        of_frame[p->nodes.at[n].frame] += p->nodes.at[n].total;
    HP_EACH (row, p->rows)
        of_frame[row->frame] += fmax(fmax(row->total, row->self), 0);
    for (hp_frame_id i = 0; i < p->frames.len; i++) {
        const struct hp_frame *frame = &p->frames.at[i];
        if (!frame->line || frame->function == HP_NONE)
            continue;
        uint32_t *line = &p->functions.at[frame->function].hot_line;
        hp_weight *most = &best[frame->function];
        if (!*line || of_frame[i] > *most || (of_frame[i] == *most && frame->line < *line)) {
            *most = of_frame[i];
            *line = frame->line;
        }
    }
    free(best);
    free(of_frame);
}

void hp_profile_finish(struct hp_profile *p) {
    hp_map_free(&p->node_index);
    hp_map_free(&p->row_index);
    hp_interner_free(&p->function_index);
    hp_interner_free(&p->frame_index);
    hp_order_functions(p);
    hp_order_nodes(p);
    HP_EACH (function, p->functions)
        function->calls = function->primitive_calls = NAN;
    sum_nodes(p);
    if (p->nodes.len > 1)
        derive_edges(p);
    if (p->rows.len)
        sum_rows_and_nodes(p);
    hp_map_free(&p->edge_index);
    hp_order_edges(p);
    find_hot_lines(p);
    hp_counts_order(&p->counts);
}
