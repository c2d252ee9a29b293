/*       35.05%    15.42%  python  libpython3.12.so  [.] gc_collect_main
 *               |--19.63%--gc_collect_main ...      its callees, which have rows of their own
 *                --15.42%--_start ...               the stacks of its Self samples
 *
 * A sample is printed under every function on its stack, so only Self parts become stacks. */
#include "read/perf/tree.h"

#include "read/symbol.h"

/* A long chain is printed once and followed for each branch beneath it. Real trees stay far below
 * this many steps: a fixed allowance, and more for each printed frame. */
enum { FREE_STEPS = 2000000, STEPS_PER_FRAME = 32 };

enum { ENDS_A_STACK = 1, HAS_CALLER = 2 };

struct builder {
    struct hp_perf_forest forest;
    struct hp_perf_style style;
    struct hp_map functions; /* by command and name: the function of the only such row */
    uint8_t *marks;          /* by name, in callee order */
    double *share, *beneath; /* by branch */
    hp_ids stack;            /* from the leaf outwards */
};

static const hp_function_id SEVERAL = HP_NONE - 1;

static void drop(struct hp_perf_dropped *dropped, const struct hp_perf_row *row) {
    if (!dropped->trees++)
        dropped->first_line = row->line;
}

static void choose_trees(const struct hp_perf_table *t, struct hp_perf_placed *placed,
                         const struct hp_limits *limits, struct hp_perf_dropped *dropped) {
    uint64_t *depth = HP_NEW(uint64_t, t->branches.len);
    uint64_t steps_left = FREE_STEPS + STEPS_PER_FRAME * (uint64_t)t->chains.len;
    for (size_t i = 0; i < t->rows.len; i++) {
        const struct hp_perf_row *row = &t->rows.at[i];
        uint64_t steps = 0;
        bool bad = row->tree_is_bad;
        for (uint32_t b = row->first_branch; b < row->first_branch + row->branch_count; b++) {
            const struct hp_perf_branch *branch = &t->branches.at[b];
            depth[b] = 1 + branch->count + (branch->parent == HP_NONE ? 0 : depth[branch->parent]);
            steps += depth[b];
            bad = bad || depth[b] > limits->max[HP_LIMIT_DEPTH] || steps > steps_left;
        }
        if (bad)
            drop(dropped, row);
        else
            steps_left -= steps;
        placed[i].has_tree = !bad && row->branch_count && placed[i].frame != HP_NONE;
    }
    free(depth);
}

static void index_rows(struct builder *b) {
    const struct hp_perf_forest *f = &b->forest;
    for (const struct hp_perf_placed *row = f->placed; row < f->placed + f->table->rows.len;
         row++) {
        if (row->frame == HP_NONE)
            continue;
        hp_function_id function = f->profile->frames.at[row->frame].function;
        uint32_t *known = hp_map_at(
            &b->functions, hp_pair(row->command, f->profile->functions.at[function].key.name));
        *known = *known == HP_NONE || *known == function ? function : SEVERAL;
    }
}

/* A tree's frames have no object, so they take that of the command's row with their name. */
static hp_frame_id frame_of(const struct builder *b, uint32_t name, hp_string_id command) {
    struct hp_profile *p = b->forest.profile;
    struct hp_frame frame = p->frames.at[b->forest.frames[name]];
    const struct hp_function_key *key = &p->functions.at[frame.function].key;
    hp_function_id function = hp_map_get(&b->functions, hp_pair(command, key->name));
    if (key->kind == HP_PYTHON || function >= SEVERAL || hp_kind_of(p, function) == HP_PYTHON)
        return b->forest.frames[name];
    frame.function = function;
    return hp_add_frame(p, frame);
}

static uint32_t last_name(const struct hp_perf_table *t, uint32_t branch) {
    const struct hp_perf_branch *at = &t->branches.at[branch];
    return at->count ? t->chains.at[at->first + at->count - 1] : 0;
}

static void mark_names(struct builder *b) {
    const struct hp_perf_table *t = b->forest.table;
    for (uint32_t i = 0; i < t->branches.len; i++) {
        const struct hp_perf_branch *branch = &t->branches.at[i];
        for (uint32_t j = 0; j + 1 < branch->count; j++)
            b->marks[t->chains.at[branch->first + j]] |= HAS_CALLER;
        b->marks[last_name(t, i)] |= hp_perf_is_tip(t, i) ? ENDS_A_STACK : HAS_CALLER;
    }
}

/* Fractal percentages leave out the samples whose stacks end at the branch above. Where there may
 * be such samples, the percentages below are of an unknown whole. */
static bool is_opaque(struct builder *b, size_t row, uint32_t branch) {
    const struct hp_perf_table *t = b->forest.table;
    if (isnan(t->branches.at[branch].value) || hp_perf_is_tip(t, branch))
        return false;
    if (t->branches.at[branch + 1].value >= 100)
        return true;
    if (!b->style.caller_first)
        return b->marks[last_name(t, branch)] & ENDS_A_STACK;
    hp_perf_follow(&b->forest, branch);
    return hp_perf_leaf_length(&b->forest, row, true) > 0;
}

/* Fills `share`. False when branches outweigh what they hang from. */
static bool weigh(struct builder *b, size_t row) {
    const struct hp_perf_table *t = b->forest.table;
    const struct hp_perf_row *r = &t->rows.at[row];
    double whole = hp_perf_tree_share(&b->forest, row), unspent = whole + HP_PERF_ROUNDING;
    for (uint32_t i = r->first_branch; i < r->first_branch + r->branch_count; i++) {
        const struct hp_perf_branch *branch = &t->branches.at[i];
        bool is_root = branch->parent == HP_NONE;
        double *left = is_root ? &unspent : &b->beneath[branch->parent];
        if (isnan(branch->value))
            b->share[i] = whole;
        else if (!branch->is_percent)
            b->share[i] = branch->value / b->style.all_counts;
        else if (b->style.relative)
            b->share[i] = branch->value / 100 * (is_root ? whole : *left);
        else
            b->share[i] = branch->value / 100;
        if (b->style.relative) {
            b->beneath[i] = is_opaque(b, row, i) ? 0 : b->share[i];
            continue;
        }
        b->beneath[i] = b->share[i] + HP_PERF_ROUNDING;
        *left -= b->share[i] - HP_PERF_ROUNDING;
        if (*left < 0 && branch->is_percent)
            return false;
    }
    return true;
}

static bool starts_with_row(const struct builder *b, size_t row, uint32_t root) {
    const struct hp_perf_table *t = b->forest.table;
    const struct hp_perf_branch *branch = &t->branches.at[root];
    return !branch->count || hp_perf_names_row(&b->forest, t->chains.at[branch->first], row);
}

/* Samples in the row's callees, Children minus Self, lie under the roots that start with the row.
 * Any branch there may hold all of them, so only what exceeds them is surely Self. */
static void keep_own(struct builder *b, size_t row) {
    const struct hp_perf_table *t = b->forest.table;
    const struct hp_perf_row *r = &t->rows.at[row];
    uint32_t end = r->first_branch + r->branch_count;
    double others = hp_perf_tree_share(&b->forest, row) - hp_perf_own_share(&b->forest, row);
    double named = 0;
    for (uint32_t i = r->first_branch; i < end; i++)
        if (t->branches.at[i].parent == HP_NONE && starts_with_row(b, row, i))
            named += b->share[i];
    bool anywhere =
        !r->symbol || (hp_perf_may_lack_first_frame(t) && named < others - 3 * HP_PERF_ROUNDING);
    bool mixed = false;
    for (uint32_t i = r->first_branch; others > 0 && i < end; i++) {
        if (t->branches.at[i].parent == HP_NONE)
            mixed = anywhere || starts_with_row(b, row, i);
        if (mixed)
            b->share[i] = b->style.relative || b->share[i] < others + 3 * HP_PERF_ROUNDING
                              ? 0
                              : b->share[i] - others;
    }
}

/* Leaves in `share` what ends at each branch or is hidden beneath it, and returns the sum. */
static double keep_ends(struct builder *b, const struct hp_perf_row *row) {
    uint32_t end = row->first_branch + row->branch_count;
    for (uint32_t i = row->first_branch; i < end; i++) {
        uint32_t parent = b->forest.table->branches.at[i].parent;
        b->beneath[i] = 0;
        if (parent != HP_NONE) {
            b->share[parent] -= b->share[i];
            b->beneath[parent] += b->beneath[parent] > 0 ? HP_PERF_ROUNDING : 2 * HP_PERF_ROUNDING;
        }
    }
    double sum = 0;
    for (uint32_t i = row->first_branch; i < end; i++) {
        b->share[i] = b->share[i] > b->beneath[i] * 1.01 ? b->share[i] : 0;
        sum += b->share[i];
    }
    return sum;
}

/* Sets `stack` to the branch's frames, with the row's own as the innermost real one. */
static void build_stack(struct builder *b, size_t row, uint32_t branch) {
    struct hp_perf_forest *f = &b->forest;
    const struct hp_perf_table *t = f->table;
    bool caller_first = b->style.caller_first, elided = hp_perf_may_lack_first_frame(t);
    hp_frame_id gap = hp_add_gap(f->profile);
    hp_perf_follow(f, branch);
    size_t leaf = hp_perf_leaf_length(f, row, caller_first);
    b->stack.len = 0;
    if (!leaf) {
        HP_PUSH(b->stack, f->placed[row].frame);
        if (t->rows.at[row].symbol && (caller_first || !elided))
            HP_PUSH(b->stack, gap);
    }
    for (size_t i = 0; i < f->path.len; i++) {
        uint32_t name = f->path.at[caller_first ? f->path.len - 1 - i : i];
        HP_PUSH(b->stack,
                i + 1 == leaf ? f->placed[row].frame : frame_of(b, name, f->placed[row].command));
    }
    bool lacks_callers =
        caller_first ? elided : !t->whole_stacks && b->marks[last_name(t, branch)] & HAS_CALLER;
    if ((lacks_callers || !f->path.len) && b->stack.at[b->stack.len - 1] != gap)
        HP_PUSH(b->stack, gap);
}

static void add_stack(struct builder *b, hp_string_id command, hp_weight weight) {
    struct hp_profile *p = b->forest.profile;
    hp_node_id node = HP_ROOT;
    if (command)
        node = hp_add_node(p, node, hp_add_group(p, hp_string(p, command)));
    for (size_t i = b->stack.len; i--;)
        node = hp_add_node(p, node, b->stack.at[i]);
    hp_add_sample(p, node, weight);
}

/* Returns the part of the row's Self that is left without a stack. */
static hp_weight add_tree(struct builder *b, size_t row) {
    const struct hp_perf_placed *placed = &b->forest.placed[row];
    const struct hp_perf_row *r = &b->forest.table->rows.at[row];
    const struct hp_profile *p = b->forest.profile;
    keep_own(b, row);
    double sum = keep_ends(b, r), own = hp_perf_own_share(&b->forest, row);
    /* A difference that rounding explains is spread over the branches. */
    double whole = sum > own - (r->branch_count + 1) * HP_PERF_ROUNDING ? sum : own;
    double so_far = 0;
    hp_weight given = 0;
    for (uint32_t i = r->first_branch; i < r->first_branch + r->branch_count; i++) {
        if (!(b->share[i] > 0))
            continue;
        so_far += b->share[i];
        hp_weight due = placed->self * fmin(so_far / whole, 1);
        due = strcmp(p->measure.unit, "percent") == 0 ? due : rint(due);
        if (due > given) {
            build_stack(b, row, i);
            add_stack(b, placed->command, due - given);
            given = due;
        }
    }
    return placed->self - given;
}

static void add_row(struct builder *b, size_t row, struct hp_perf_dropped *dropped) {
    const struct hp_perf_placed *placed = &b->forest.placed[row];
    hp_weight left = placed->self;
    if (placed->has_tree && !weigh(b, row))
        drop(dropped, &b->forest.table->rows.at[row]);
    else if (placed->has_tree && left > 0)
        left = add_tree(b, row);
    if (left > 0) {
        b->stack.len = 0;
        HP_PUSH(b->stack, placed->frame);
        HP_PUSH(b->stack, hp_add_gap(b->forest.profile));
        add_stack(b, placed->command, left);
    }
}

void hp_perf_add_trees(const struct hp_perf_table *t, struct hp_perf_placed *placed,
                       struct hp_profile *p, const struct hp_limits *limits,
                       struct hp_perf_dropped *dropped) {
    choose_trees(t, placed, limits, dropped);
    bool any = false;
    for (size_t row = 0; row < t->rows.len; row++)
        any = any || placed[row].has_tree;
    if (!any)
        return;
    struct builder b = {
        .forest = {t, placed, p, hp_new_ids(t->names.strings.len), {0}},
        .marks = HP_NEW(uint8_t, t->names.strings.len),
        .share = HP_NEW(double, t->branches.len),
        .beneath = HP_NEW(double, t->branches.len),
    };
    HP_EACH (name, t->chains)
        if (b.forest.frames[*name] == HP_NONE)
            b.forest.frames[*name] =
                hp_symbol_frame(p, hp_perf_name(t, *name), hp_str(""), false, false);
    b.style = hp_perf_find_style(&b.forest);
    index_rows(&b);
    mark_names(&b);
    for (size_t row = 0; row < t->rows.len; row++)
        add_row(&b, row, dropped);
    hp_map_free(&b.functions);
    free(b.forest.frames);
    free(b.forest.path.at);
    free(b.marks);
    free(b.share);
    free(b.beneath);
    free(b.stack.at);
}
