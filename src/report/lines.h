/* What the table of functions cannot show: single lines, and time that is no function's. */
#ifndef HP_REPORT_LINES_H
#define HP_REPORT_LINES_H

#include "base/json.h"
#include "model/profile.h"
#include "report/view.h"

/* The costliest lines of a profile that timed lines. Both do nothing for any other. */
void hp_write_lines(const struct hp_view *view, const struct hp_profile *p, size_t usual);
void hp_json_lines(struct hp_json *j, const struct hp_view *view, const struct hp_profile *p,
                   size_t usual);

struct hp_frameless {
    hp_weight empty; /* samples with no frame at all */
    hp_weight lost;  /* those whose innermost frames were lost or hidden */
};

struct hp_frameless hp_frameless(const struct hp_profile *p);

#endif
