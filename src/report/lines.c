#include "report/lines.h"

#include "base/sort.h"
#include "report/document.h"
#include "words/phrase.h"

struct line {
    hp_weight weight;
    size_t order;
    const struct hp_frame *frame;
};

typedef HP_VEC(struct line) lines;

static int costliest_first(const void *left, const void *right) {
    const struct line *a = left, *b = right;
    return a->weight != b->weight ? HP_ORDER(b->weight, a->weight) : HP_ORDER(a->order, b->order);
}

static lines sorted_lines(const struct hp_profile *p) {
    lines all = {0};
    HP_EACH (row, p->rows)
        if (p->measure.method == HP_LINES && p->frames.at[row->frame].line && row->self > 0)
            HP_PUSH(all, {row->self, all.len, &p->frames.at[row->frame]});
    HP_SORT(all, costliest_first);
    return all;
}

void hp_write_lines(const struct hp_view *view, const struct hp_profile *p, size_t usual) {
    lines all = sorted_lines(p);
    if (!all.len)
        return;
    struct hp_table table = hp_table_new(view, "rrnnn");
    hp_cells(&table, "total", "", "line", "", "", NULL);
    size_t shown = hp_rows_shown(view, all.len, usual);
    hp_weight rest = 0;
    HP_EACH (line, all) {
        const struct hp_frame *frame = line->frame;
        if (line >= all.at + shown)
            rest += line->weight;
        else
            hp_cells(&table, hp_percent(hp_share(p, line->weight)).at,
                     hp_amount(p, line->weight).at, hp_location(p, frame->function, frame->line).at,
                     hp_short_name(p, frame->function).at, hp_string(p, frame->step).at, NULL);
    }
    if (shown < all.len)
        hp_cells(&table, hp_percent(hp_share(p, rest)).at, hp_amount(p, rest).at,
                 hp_phrase("(%s more)", hp_count((double)(all.len - shown)).at).at, "", "", NULL);
    hp_table_end(&table);
    hp_blank_line(view);
    free(all.at);
}

void hp_json_lines(struct hp_json *j, const struct hp_view *view, const struct hp_profile *p,
                   size_t usual) {
    if (p->measure.method != HP_LINES)
        return;
    lines all = sorted_lines(p);
    all.len = hp_rows_shown(view, all.len, usual);
    hp_json_array(j, "lines");
    HP_EACH (line, all) {
        const struct hp_frame *frame = line->frame;
        struct hp_str file = hp_file_of(p, frame->function);
        hp_json_object(j, NULL);
        hp_json_str(j, "name", hp_name_of(p, frame->function));
        hp_json_string(j, "file", file.len ? file.at : NULL);
        hp_json_number(j, "line", frame->line);
        hp_json_string(j, "code", frame->step ? hp_string(p, frame->step).at : NULL);
        hp_json_number(j, "value", hp_value(p, line->weight));
        hp_json_number(j, "share", hp_share(p, line->weight));
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    free(all.at);
}

struct hp_frameless hp_frameless(const struct hp_profile *p) {
    struct hp_frameless sums = {0};
    if (p->rows.len) /* a table's trees hold only some of its samples */
        return sums;
    HP_EACH (node, p->nodes) {
        if (hp_is_function(p, node->function))
            continue;
        bool lost = node->function != HP_NONE && hp_kind_of(p, node->function) == HP_GAP;
        *(lost ? &sums.lost : &sums.empty) += node->self;
    }
    return sums;
}
