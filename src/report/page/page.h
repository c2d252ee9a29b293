/* One self-contained page. */
#ifndef HP_REPORT_PAGE_PAGE_H
#define HP_REPORT_PAGE_PAGE_H

#include "compare/diff.h"
#include "report/pickle/pickle.h"

void hp_page_report(const struct hp_view *view, const struct hp_analysis *analysis);

/* The same page, with the pickles' findings. The analysis holds their byte trees. */
void hp_page_pickles(const struct hp_view *view, const struct hp_analysis *analysis,
                     const hp_inspections *pickles);

void hp_page_diff(const struct hp_view *view, const struct hp_diff *diff);

#endif
