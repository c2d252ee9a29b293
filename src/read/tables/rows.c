#include "read/tables/rows.h"

bool hp_to_seconds(struct hp_str cell, hp_weight *weight) {
    double seconds;
    if (!cell.len || !hp_is_digit(cell.at[0]) || !hp_str_to_double(cell, &seconds))
        return false;
    *weight = hp_weight_of_seconds(seconds);
    return *weight <= HP_MAX_WEIGHT;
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
