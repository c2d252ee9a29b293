/* Writers of finished results. Each takes its format from the view. */
#ifndef HP_REPORT_REPORT_H
#define HP_REPORT_REPORT_H

#include "analyze/explanation.h"
#include "compare/budget.h"
#include "compare/diff.h"
#include "report/view.h"
#include "words/phrase.h"

void hp_write_report(const struct hp_view *view, const struct hp_analysis *analysis);
void hp_write_top(const struct hp_view *view, const struct hp_analysis *analysis);
void hp_write_diff(const struct hp_view *view, const struct hp_diff *diff);
void hp_write_explanation(const struct hp_view *view, const struct hp_explanation *explanation);
void hp_write_check(const struct hp_view *view, const struct hp_analysis *analysis,
                    const hp_outcomes *outcomes);

/* "54.9%", "+12 ms" or "3.0% to 9.5%" */
struct hp_phrase hp_measured_in_words(const struct hp_outcome *outcome);

#endif
