/* The labelled lines that say who calls a category and what it is made of. */
#ifndef HP_REPORT_DETAILS_H
#define HP_REPORT_DETAILS_H

#include "analyze/analysis.h"
#include "report/view.h"

/* `told` is a finding that has just been written, whose functions are left out; it may be NULL. */
void hp_write_details(const struct hp_view *view, const struct hp_analysis *analysis,
                      const struct hp_diagnosis *d, const struct hp_category *c,
                      const struct hp_function_finding *told);

#endif
