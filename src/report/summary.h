/* The report as text or Markdown: the findings, the categories, and the hottest functions. */
#ifndef HP_REPORT_SUMMARY_H
#define HP_REPORT_SUMMARY_H

#include "analyze/analysis.h"
#include "report/view.h"

void hp_write_summary(const struct hp_view *view, const struct hp_analysis *analysis);

#endif
