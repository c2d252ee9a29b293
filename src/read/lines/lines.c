#include "read/lines/lines.h"

void hp_add_timed_line(struct hp_profile *p, struct hp_timed_line line) {
    hp_string_id code = hp_add_string(p, hp_str_trim(line.code));
    hp_frame_id frame = hp_add_frame(
        p, (struct hp_frame){.function = line.function, .line = line.number, .step = code});
    struct hp_row *row = hp_add_row(p, frame, 0);
    row->self += line.weight;
    row->total += line.weight;
    row->calls = row->primitive_calls = NAN; /* a line's hits are not its function's calls */
    hp_add_sample(p, hp_add_node(p, HP_ROOT, frame), line.weight);
    p->total += line.weight;
}

void hp_warn_of_nested_lines(struct hp_reading *in) {
    if (in->loaded->profiles.len && in->loaded->profiles.at[0]->functions.len > 1)
        hp_warn(&in->loaded->warnings, "total-inferred",
                "%s: a line's time includes what it calls, so the total counts time twice where "
                "one profiled function calls another",
                in->path);
}
