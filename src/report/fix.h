/* The result of `hotpickle fix`, as text, Markdown or JSON. */
#ifndef HP_REPORT_FIX_H
#define HP_REPORT_FIX_H

#include "fix/fix.h"
#include "report/view.h"

void hp_write_fixes(const struct hp_view *view, const struct hp_fixes *fixes);

#endif
