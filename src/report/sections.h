/* Pieces that the text and Markdown forms of several commands share. */
#ifndef HP_REPORT_SECTIONS_H
#define HP_REPORT_SECTIONS_H

#include "analyze/analysis.h"
#include "findings/wording.h"
#include "report/document.h"
#include "words/phrase.h"

/* "api.prof: 2.20 s traced": the inputs that fed this profile, and what it measures. */
struct hp_phrase hp_caption(const struct hp_loaded *loaded, const struct hp_profile *p);

/* "api.prof", "api.prof and perf.txt" or "1,000 files" */
struct hp_phrase hp_name_inputs(const struct hp_loaded *loaded);

/* How sure the functions' own costs, or their totals, are. */
enum hp_certainty hp_column_certainty(const struct hp_profile *p, enum hp_sort column);

/* Why the line may not be the right one; empty when there is no doubt. */
struct hp_phrase hp_site_caveat(const struct hp_site *site);

/* What to change, how much that can save, and when not to. The caller frees it. */
char *hp_advice_in_words(const struct hp_profile *p, const struct hp_advice *advice);

/* The costliest functions, with a last row for the rest. */
void hp_write_functions(const struct hp_view *view, const struct hp_diagnosis *d, size_t usual);

/* One labelled line: "json 14.4%, datetime 34.3%". Parts under half a percent are left out. */
void hp_write_named_costs(const struct hp_view *view, const char *label, const struct hp_profile *p,
                          const hp_named_costs *parts);

void hp_write_site(const struct hp_view *view, const char *label, const struct hp_site *site);
void hp_write_advice(const struct hp_view *view, const struct hp_profile *p,
                     const struct hp_advice *advice);

/* Markdown carries its warnings, as it is read away from the terminal. Other formats do nothing. */
void hp_write_warnings(const struct hp_view *view, const hp_warnings *warnings);

#endif
