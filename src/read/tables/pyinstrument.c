/* pyinstrument's text. A frame is called by the nearest one above it that stands further left.
 *
 *    /_//_/// /_\ / //_// / //_'/ //     Duration: 2.000     CPU time: 1.990
 *   2.000 <module>  menu.py:1
 *   |- 1.600 Menu.build  menu.py:12
 *   |  `- 1.500 deepcopy  copy.py:128
 *   |        [40 frames hidden]  copy, <built-in>
 *   `- 0.400 sleep  <built-in>
 *
 * Its flat list, and a tree that has lost its indentation, give rows alone. */
#include "base/utf8.h"
#include "read/label.h"
#include "read/paste.h"
#include "read/tables/rows.h"

enum branch { NO_BRANCH, LAST_BRANCH, EARLIER_BRANCH };

struct row {
    size_t column;
    enum branch branch;
    hp_weight total, rounding;
    struct hp_str name, place;
    bool in_percent, squeezed;

    uint32_t parent;
    hp_weight own, slack;
    bool incomplete; /* frames beneath it are hidden, or were cut off */
    bool hides;      /* so its children may be called by others */
};

struct text {
    HP_VEC(struct row) rows;
    struct hp_interner strings;
    hp_weight duration; /* of all its banners */
    double samples;
    size_t banners;
};

static void take_branches(struct hp_str *line, struct row *row) {
    for (;; row->column++) {
        if (hp_str_starts(*line, "\xe2\x94\x9c") || hp_str_starts(*line, "|-"))
            row->branch = EARLIER_BRANCH;
        else if (hp_glob("\xe2\x94\x94*|`-*", *line))
            row->branch = LAST_BRANCH;
        else if (!line->len || !(hp_str_starts(*line, "\xe2\x94") || strchr(" |-.>", line->at[0])))
            return;
        hp_utf8_next(line);
    }
}

static bool is_place(struct hp_str place) {
    ptrdiff_t colon = hp_str_find_last(place, ":");
    return hp_glob("<built-in>*|None|<thread>*", place) ||
           (colon > 0 && hp_str_to_u64(hp_str_from(place, (size_t)colon + 1), &(uint64_t){0}));
}

static bool parse_row(struct hp_str line, struct row *row) {
    *row = (struct row){0};
    take_branches(&line, row);
    struct hp_str time = hp_str_word(&line);
    row->in_percent = hp_str_drop(&time, "%");
    ptrdiff_t point = hp_str_find(time, ".");
    if (point < 0 || !hp_to_seconds(time, &row->total))
        return false;
    row->rounding = 0.5e9 * pow(10, (double)point + 1 - (double)time.len);
    if (row->in_percent) {
        row->total /= 1e9;
        row->rounding /= 1e9;
    }
    row->name = hp_str_word(&line);
    row->place = hp_str_trim(line);
    row->squeezed = row->place.len && !hp_str_starts(line, "  ");
    return hp_glob("[self]|[await]|[out-of-context]|[root]", row->name) || is_place(row->place);
}

static struct hp_str word_after(struct hp_str line, const char *heading) {
    line = hp_str_from(line, (size_t)hp_str_find(line, heading) + strlen(heading));
    return hp_str_word(&line);
}

static void take_line(struct text *t, struct hp_reading *in, struct hp_str line) {
    struct row row;
    hp_weight duration;
    uint64_t samples;
    if (parse_row(line, &row) && (!t->rows.len || row.in_percent == t->rows.at[0].in_percent)) {
        row.name = hp_keep(&t->strings, row.name);
        row.place = hp_keep(&t->strings, row.place);
        HP_PUSH(t->rows, row);
    } else if (hp_str_has(line, " frames hidden]") && t->rows.len) {
        t->rows.at[t->rows.len - 1].hides = true;
    } else if (hp_glob("*Duration:*CPU time:*", line)) {
        t->duration += hp_to_seconds(word_after(line, "Duration:"), &duration) ? duration : 0;
        t->banners++;
    } else if (hp_glob("*Recorded:*Samples:*", line)) {
        t->samples += hp_str_to_u64(word_after(line, "Samples:"), &samples) ? (double)samples : 0;
    } else if (row.branch) {
        hp_skip_this_line(in);
    }
}

/* A branch that promises a later one and gets none shows that the paste was cut. */
static void leave(struct text *t, hp_ids *open, const struct row *next) {
    const struct row *row = &t->rows.at[open->at[--open->len]];
    if (row->branch == EARLIER_BRANCH && row->parent != HP_NONE &&
        !(next && next->column == row->column))
        t->rows.at[row->parent].incomplete = true;
}

/* False when the rows make no tree. */
static bool find_parents(struct text *t) {
    hp_ids open = {0};
    bool is_tree = true, branches = false;
    HP_EACH (row, t->rows) {
        while (open.len && t->rows.at[open.at[open.len - 1]].column >= row->column)
            leave(t, &open, row);
        row->parent = open.len ? open.at[open.len - 1] : HP_NONE;
        row->own = row->total;
        row->slack = row->rounding;
        if (open.len) {
            struct row *parent = &t->rows.at[row->parent];
            parent->own -= row->total;
            parent->slack += row->rounding;
            is_tree = is_tree && parent->own >= -parent->slack;
        }
        is_tree = is_tree && !row->squeezed;
        branches = branches || open.len;
        HP_PUSH(open, (uint32_t)(row - t->rows.at));
    }
    struct row *last = &t->rows.at[t->rows.len - 1];
    while (open.len)
        leave(t, &open, NULL);
    for (const struct row *row = last; row->parent != HP_NONE; row = &t->rows.at[row->parent])
        last->incomplete = last->incomplete || row->branch == EARLIER_BRANCH;
    free(open.at);
    return is_tree && (branches || t->rows.len <= t->banners || t->rows.len == 1);
}

/* HP_NONE for what is no frame. */
static hp_frame_id frame_of(struct hp_profile *p, const struct row *row) {
    struct hp_str name = row->name, file = row->place;
    uint64_t line = 0;
    if (hp_glob("[self]|[root]", name) || hp_str_starts(file, "<thread>"))
        return HP_NONE;
    if (hp_str_starts(file, "<built-in>"))
        return hp_located_frame(p, name, hp_str("~"), 0);
    ptrdiff_t colon = hp_str_find_last(file, ":");
    if (colon < 0 || !hp_str_to_u64(hp_str_from(file, (size_t)colon + 1), &line))
        return hp_label_frame(p, name);
    return hp_defined_frame(p, name, hp_str_head(file, (size_t)colon), (uint32_t)line);
}

/* A timeline does not add up the calls of one function, and each under 1% is left out. It has no
 * mark, but otherwise calls are merged and sorted. */
static bool is_cut_timeline(const struct text *t) {
    uint32_t *latest_child = hp_new_ids(t->rows.len);
    struct hp_interner calls = {0}; /* by address, since equal texts of rows are one copy */
    bool in_order = true, has_short_call = false;
    hp_weight whole = t->rows.at[0].total;
    HP_EACH (row, t->rows) {
        whole = row->parent == HP_NONE ? row->total : whole;
        has_short_call = has_short_call || row->total + row->rounding < whole / 100;
        if (row->parent == HP_NONE || t->rows.at[row->parent].hides)
            continue;
        uint32_t *elder = &latest_child[row->parent];
        uintptr_t call[] = {row->parent, (uintptr_t)row->name.at, (uintptr_t)row->place.at};
        size_t known = calls.strings.len;
        if (hp_intern(&calls, (struct hp_str){(char *)call, sizeof call}) < known ||
            (*elder != HP_NONE && t->rows.at[*elder].total < row->total))
            in_order = false;
        *elder = (uint32_t)(row - t->rows.at);
    }
    hp_interner_free(&calls);
    free(latest_child);
    return !in_order && !has_short_call;
}

/* Own time beside other calls is a row, `[self]`, so what remains beyond rounding was left out. */
static bool lacks_calls(const struct row *row, bool cut_timeline) {
    if (row->own == row->total)
        return cut_timeline && !hp_str_starts(row->name, "[") &&
               !hp_str_starts(row->place, "<built-in>");
    return row->own > row->slack;
}

static void add_tree(struct hp_profile *p, const struct text *t) {
    hp_node_id *beneath = HP_NEW(hp_node_id, t->rows.len);
    double *shrink =
        HP_NEW(double, t->rows.len); /* rounded up, callees can outweigh their caller */
    bool cut_timeline = is_cut_timeline(t);
    for (size_t i = 0; i < t->rows.len; i++) {
        const struct row *row = &t->rows.at[i];
        hp_frame_id frame = frame_of(p, row);
        hp_node_id node = row->parent == HP_NONE ? HP_ROOT : beneath[row->parent];
        node = frame == HP_NONE ? node : hp_add_node(p, node, frame);
        bool unseen =
            row->hides || ((row->incomplete || lacks_calls(row, cut_timeline)) && frame != HP_NONE);
        hp_node_id rest = unseen ? hp_add_node(p, node, hp_add_gap(p)) : node;
        p->traits |= unseen ? HP_PARTIAL : 0;
        beneath[i] = row->hides ? rest : node;
        double factor = row->parent == HP_NONE ? 1 : shrink[row->parent];
        shrink[i] = row->own < 0 ? factor * row->total / (row->total - row->own) : factor;
        hp_weight own = fmax(row->own, 0) * factor;
        hp_add_sample(p, rest, row->in_percent ? own : rint(own));
    }
    free(shrink);
    free(beneath);
}

/* The flat list gives own times, or totals if asked to; only own times fit in the duration. */
static void add_rows(struct hp_reading *in, struct hp_profile *p, const struct text *t) {
    hp_weight sum = 0, whole = t->rows.at[0].in_percent ? 100 : t->duration;
    bool branches = false;
    HP_EACH (row, t->rows) {
        sum += hp_str_is(row->name, "[self]") ? 0 : row->total - row->rounding;
        branches = branches || row->branch;
    }
    HP_EACH (row, t->rows) {
        hp_frame_id frame = frame_of(p, row);
        if (frame != HP_NONE)
            hp_add_printed_row(p, frame, !branches && sum <= whole ? row->total : NAN, row->total);
    }
    hp_infer_total(in, p, whole);
}

static void add_profile(struct hp_reading *in, struct text *t) {
    bool is_tree = find_parents(t);
    struct hp_measure measure = {t->rows.at[0].in_percent ? "percent" : "seconds", "wall time",
                                 HP_SAMPLED, is_tree ? HP_STACKS : HP_FLAT};
    struct hp_profile *p = hp_loaded_profile(in->loaded, measure);
    if (t->samples)
        hp_count_samples(p, t->samples);
    if (!is_tree) {
        add_rows(in, p, t);
        return;
    }
    add_tree(p, t);
    /* Looking for the program in a timeline, pyinstrument can pick a short call instead. */
    if (hp_is_timed(p) && t->duration > p->total * 2 + hp_weight_of_seconds(0.01)) {
        hp_add_sample(p, hp_add_node(p, HP_ROOT, hp_add_gap(p)), t->duration - p->total);
        p->traits |= HP_PARTIAL;
    } else if (t->rows.at[0].branch)
        hp_warn(&in->loaded->warnings, "total-inferred",
                "%s: the top of the tree is missing, so shares are of the part that is shown",
                in->path);
}

static bool read_text(struct hp_reading *in, struct hp_error *err) {
    struct text t = {0};
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);)
        take_line(&t, in, line);
    if (t.rows.len)
        add_profile(in, &t);
    ok = ok && (t.rows.len ? hp_keep_measured(in, err)
                           : hp_fail_as_empty(in, "`SECONDS FUNCTION  FILE:LINE`", err));
    hp_interner_free(&t.strings);
    free(t.rows.at);
    free(room.at);
    return ok;
}

static bool is_banner_or_branch(struct hp_str line) {
    struct row row;
    return (parse_row(line, &row) && row.branch) || hp_glob("*Duration:*CPU time:*", line) ||
           hp_str_starts(line, "pyinstrument ....");
}

static enum hp_match probe(struct hp_str head) {
    return hp_any_line(head, is_banner_or_branch) ? HP_YES : HP_NO;
}

const struct hp_reader hp_pyinstrument_text_reader = {
    .name = "pyinstrument-text", .probe = probe, .read = read_text};
