#include "read/tables/rows.h"

#include "read/paste.h"

bool hp_to_seconds(struct hp_str cell, hp_weight *weight) {
    double seconds;
    if (!cell.len || !hp_is_digit(cell.at[0]) || !hp_str_to_double(cell, &seconds))
        return false;
    *weight = hp_weight_of_seconds(seconds);
    return *weight <= HP_MAX_WEIGHT;
}

struct hp_str hp_last_word(struct hp_str *rest) {
    struct hp_str all = hp_str_trim(*rest);
    size_t start = all.len;
    while (start && !hp_is_space(all.at[start - 1]))
        start--;
    *rest = hp_str_trim(hp_str_head(all, start));
    return hp_str_from(all, start);
}

struct hp_row *hp_add_printed_row(struct hp_profile *p, hp_frame_id frame, hp_weight self,
                                  hp_weight total) {
    struct hp_row *row = hp_add_row(p, frame, 0);
    row->self += self;
    row->total = fmax(fmax(row->total, total), row->self);
    row->calls = row->primitive_calls = NAN;
    return row;
}

void hp_infer_total(struct hp_reading *in, struct hp_profile *p, hp_weight at_least) {
    hp_weight own = 0, largest = at_least;
    HP_EACH (row, p->rows) {
        own += fmax(row->self, 0);
        largest = fmax(largest, row->total);
    }
    p->total = fmax(own, largest);
    if (fabs(own - largest) <= p->total / 100)
        return;
    if (own < largest)
        p->traits |= HP_PARTIAL;
    hp_warn(&in->loaded->warnings, "total-inferred",
            "%s: the table gives no total, so it was worked out from the rows; if some are "
            "missing, shares may be too high",
            in->path);
}

bool hp_any_line(struct hp_str head, bool (*test)(struct hp_str line)) {
    hp_buffer room = {0};
    bool found = false;
    while (head.len && !found)
        found = test(hp_clean_line(hp_str_field(&head, '\n'), &room));
    free(room.at);
    return found;
}
