/* The screen of `py-spy top`. Its percentages cover only the last second, so the times are read.
 *
 *     %Own   %Total  OwnTime  TotalTime  Function (filename)
 *    38.00%  61.00%    8.00s    12.00s   deepcopy (copy.py)
 *
 * A log of the terminal holds many screens. The times accumulate, so only the last counts. */
#include "read/label.h"
#include "read/paste.h"
#include "read/tables/rows.h"

struct row {
    hp_weight self, total;
    struct hp_str label;
};

static bool is_percentage(struct hp_str word) {
    return hp_str_drop(&word, "%") && (hp_str_is(word, "NaN") || hp_to_seconds(word, &(double){0}));
}

static bool take_time(struct hp_str *line, hp_weight *weight) {
    struct hp_str word = hp_str_word(line);
    return hp_str_drop(&word, "s") && hp_to_seconds(word, weight);
}

static bool parse_row(struct hp_str line, struct row *row) {
    hp_str_skip(&line, ">");
    struct hp_str own = hp_str_word(&line), total = hp_str_word(&line);
    if (!is_percentage(own) || !is_percentage(total) || !take_time(&line, &row->self) ||
        !take_time(&line, &row->total))
        return false;
    row->label = hp_str_trim(line);
    return row->label.len > 0;
}

/* A narrow terminal cuts the label, and half a path names no file. */
static hp_frame_id frame_of(struct hp_profile *p, struct hp_str label) {
    if (hp_str_ends(label, ")"))
        return hp_label_frame(p, label);
    ptrdiff_t bracket = hp_str_find(label, " (");
    struct hp_str file = hp_str_from(label, bracket < 0 ? label.len : (size_t)bracket + 2);
    file = hp_str_field(&file, ':');
    return hp_located_frame(p, hp_str_head(label, (size_t)bracket),
                            hp_str_ends(file, ".py") ? file : hp_str(""), 0);
}

struct screen {
    struct hp_interner labels;
    HP_VEC(struct row) rows;
};

static void clear(struct screen *s) {
    hp_interner_free(&s->labels);
    free(s->rows.at);
    *s = (struct screen){0};
}

static bool read_screens(struct hp_reading *in, struct hp_error *err) {
    struct screen last = {0};
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err), new_screen = false;
    struct row row;
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);) {
        if (!parse_row(line, &row)) {
            new_screen = new_screen || hp_glob("*OwnTime*TotalTime*", line);
            if (is_percentage(hp_str_word(&line)))
                hp_skip_this_line(in);
            continue;
        }
        if (new_screen)
            clear(&last);
        new_screen = false;
        row.label = hp_keep(&last.labels, row.label);
        HP_PUSH(last.rows, row);
    }
    struct hp_profile *p =
        hp_loaded_profile(in->loaded, (struct hp_measure){"seconds", NULL, HP_SAMPLED, HP_FLAT});
    HP_EACH (shown, last.rows)
        hp_add_printed_row(p, frame_of(p, shown->label), shown->self, shown->total);
    hp_infer_total(in, p, 0);
    clear(&last);
    free(room.at);
    return ok && (p->total > 0 || hp_fail_as_empty(in, "`OWN% TOTAL% OWNs TOTALs FUNCTION`", err));
}

static bool is_row(struct hp_str line) {
    return parse_row(line, &(struct row){0});
}

static enum hp_match probe(struct hp_str head) {
    return hp_any_line(head, is_row) ? HP_YES : hp_str_has(head, "OwnTime") ? HP_MAYBE : HP_NO;
}

const struct hp_reader hp_py_spy_top_reader = {
    .name = "py-spy-top", .probe = probe, .read = read_screens};
