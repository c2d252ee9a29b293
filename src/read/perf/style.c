#include "read/perf/style.h"

void hp_perf_follow(struct hp_perf_forest *f, uint32_t branch) {
    const struct hp_perf_branch *branches = f->table->branches.at;
    size_t len = 0;
    for (uint32_t b = branch; b != HP_NONE; b = branches[b].parent)
        len += branches[b].count;
    HP_RESERVE(f->path, len);
    f->path.len = len;
    for (uint32_t b = branch; b != HP_NONE; b = branches[b].parent)
        for (uint32_t i = branches[b].count; i--;)
            f->path.at[--len] = f->table->chains.at[branches[b].first + i];
}

static hp_function_id function_of(const struct hp_perf_forest *f, hp_frame_id frame) {
    return f->profile->frames.at[frame].function;
}

static bool is_address(const struct hp_perf_forest *f, hp_frame_id frame) {
    return hp_str_starts(hp_name_of(f->profile, function_of(f, frame)), "0x");
}

/* A row gives an address within its object, and a tree the address in the process. */
bool hp_perf_names_row(const struct hp_perf_forest *f, uint32_t name, size_t row) {
    hp_frame_id named = f->frames[name], own = f->placed[row].frame;
    const struct hp_function_key *a = &f->profile->functions.at[function_of(f, named)].key;
    const struct hp_function_key *b = &f->profile->functions.at[function_of(f, own)].key;
    return (a->name == b->name && a->file == b->file) ||
           (is_address(f, named) && is_address(f, own));
}

/* The function itself can be marked as inlined: that is how perf prints save.constprop.0. */
size_t hp_perf_leaf_length(const struct hp_perf_forest *f, size_t row, bool caller_first) {
    for (size_t i = 0; i < f->path.len; i++) {
        uint32_t name = f->path.at[caller_first ? f->path.len - 1 - i : i];
        if (hp_perf_names_row(f, name, row))
            return i + 1;
        if (!f->profile->frames.at[f->frames[name]].inlined)
            break;
    }
    return 0;
}

double hp_perf_own_share(const struct hp_perf_forest *f, size_t row) {
    double printed = f->table->figures.at[row * f->table->events.len].of[HP_PERF_SELF];
    return isnan(printed) ? f->placed[row].self / f->profile->total : printed / 100;
}

double hp_perf_tree_share(const struct hp_perf_forest *f, size_t row) {
    double children = f->table->figures.at[row * f->table->events.len].of[HP_PERF_CHILDREN];
    return fmax(children / 100, hp_perf_own_share(f, row));
}

static bool starts_a_thread(const struct hp_perf_forest *f, uint32_t name) {
    return hp_glob("_start|__libc_start_*|start_thread|clone|clone3|__clone*|ret_from_fork*",
                   hp_name_of(f->profile, function_of(f, f->frames[name])));
}

/* Positive when the path that is followed reads from caller to callee. */
static int vote_on_direction(const struct hp_perf_forest *f, size_t row) {
    const int sure = 4, likely = 1;
    if (f->path.len < 2)
        return 0;
    int entry = starts_a_thread(f, f->path.at[0]) - starts_a_thread(f, f->path.at[f->path.len - 1]);
    if (entry)
        return entry * sure;
    if (!f->table->rows.at[row].symbol || is_address(f, f->placed[row].frame) ||
        !(hp_perf_own_share(f, row) > 0))
        return 0;
    bool starts = hp_perf_leaf_length(f, row, false), ends = hp_perf_leaf_length(f, row, true);
    if (ends)
        return starts ? 0 : sure;
    /* Under Children, the row's callees start with it in either direction. */
    if (starts)
        return hp_perf_tree_share(f, row) > hp_perf_own_share(f, row) ? 0 : -sure;
    return hp_perf_may_lack_first_frame(f->table) ? -likely : likely;
}

static bool find_direction(struct hp_perf_forest *f) {
    const struct hp_perf_table *t = f->table;
    int64_t votes = 0;
    for (size_t row = 0; row < t->rows.len; row++) {
        const struct hp_perf_row *r = &t->rows.at[row];
        for (uint32_t b = r->first_branch; b < r->first_branch + r->branch_count; b++) {
            if (!f->placed[row].has_tree || !hp_perf_is_tip(t, b))
                continue;
            hp_perf_follow(f, b);
            votes += vote_on_direction(f, row);
        }
    }
    return votes ? votes > 0 : hp_perf_has_column(&t->columns, HP_PERF_CHILDREN);
}

/* In fractal mode siblings add up to 100%, and in graph mode to no more than what is above them. */
static bool find_relative(const struct hp_perf_forest *f) {
    const struct hp_perf_table *t = f->table;
    double *beneath = HP_NEW(double, t->branches.len);
    int64_t votes = 0;
    for (size_t row = 0; row < t->rows.len; row++) {
        const struct hp_perf_row *r = &t->rows.at[row];
        double whole = 100 * hp_perf_tree_share(f, row), roots = 0;
        for (uint32_t b = r->first_branch + r->branch_count; b-- > r->first_branch;) {
            const struct hp_perf_branch *branch = &t->branches.at[b];
            double above = branch->is_percent ? branch->value : whole;
            if (beneath[b] > 0)
                votes += beneath[b] < 99 ? -1 : above < 99;
            if (branch->is_percent)
                *(branch->parent == HP_NONE ? &roots : &beneath[branch->parent]) += branch->value;
        }
        if (roots > 0)
            votes += roots < 99 ? -1 : whole < 99;
    }
    free(beneath);
    return votes > 0 && !t->whole_stacks;
}

/* The fullest tree shows whether the numbers are samples or periods. */
static double find_all_counts(const struct hp_perf_forest *f) {
    const struct hp_perf_table *t = f->table;
    double implied = 1;
    for (size_t row = 0; row < t->rows.len; row++) {
        const struct hp_perf_row *r = &t->rows.at[row];
        double top = 0;
        for (uint32_t b = r->first_branch; b < r->first_branch + r->branch_count; b++) {
            uint32_t parent = t->branches.at[b].parent;
            if (parent == HP_NONE || isnan(t->branches.at[parent].value))
                top += fmax(t->branches.at[b].value, 0);
        }
        if (hp_perf_tree_share(f, row) >= 100 * HP_PERF_ROUNDING)
            implied = fmax(implied, top / hp_perf_tree_share(f, row));
    }
    if (t->events.len > 1 || !(t->samples > 0) || !(t->event_count > 0))
        return implied;
    return implied * implied > t->samples * t->event_count ? t->event_count : t->samples;
}

struct hp_perf_style hp_perf_find_style(struct hp_perf_forest *f) {
    return (struct hp_perf_style){find_direction(f), find_relative(f), find_all_counts(f)};
}
