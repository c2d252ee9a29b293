/* Profiles that time lines and know no callers. */
#ifndef HP_READ_LINES_LINES_H
#define HP_READ_LINES_LINES_H

#include "read/reader.h"

struct hp_timed_line {
    hp_function_id function;
    uint32_t number;
    struct hp_str code; /* empty unless the input has the source */
    hp_weight weight;   /* with all that the line calls */
};

/* Adds it as a row, and as a stack of one frame. analyze/prepare/restore.h finds what it calls. */
void hp_add_timed_line(struct hp_profile *p, struct hp_timed_line line);

/* line_profiler times a call both on its line and, if that is profiled too, in the callee. */
void hp_warn_of_nested_lines(struct hp_reading *in);

#endif
