/* One self-contained page. */
#ifndef HP_REPORT_PAGE_PAGE_H
#define HP_REPORT_PAGE_PAGE_H

#include "analyze/explanation.h"
#include "compare/diff.h"
#include "report/pickle/pickle.h"

void hp_page_report(const struct hp_view *view, const struct hp_analysis *analysis);

/* The same page, with what the pickle command says. The analysis holds their byte trees. */
void hp_page_pickles(const struct hp_view *view, const struct hp_analysis *analysis,
                     const hp_inspections *pickles);

/* The same page, opened on what was asked about. */
void hp_page_explanation(const struct hp_view *view, const struct hp_explanation *e,
                         const char *sentence);

void hp_page_diff(const struct hp_view *view, const struct hp_diff *diff);

#endif
