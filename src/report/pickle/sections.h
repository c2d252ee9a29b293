/* The parts of the text about one anatomy, which a pickle and a store both use. */
#ifndef HP_REPORT_PICKLE_SECTIONS_H
#define HP_REPORT_PICKLE_SECTIONS_H

#include "report/document.h"
#include "report/pickle/pickle.h"

/* What takes the most of it. The caller frees it. */
char *hp_anatomy_headline(const struct hp_anatomy *a);
void hp_write_anatomy_headline(const struct hp_view *view, const struct hp_anatomy *a,
                               enum hp_style style);

void hp_pickle_heading(const struct hp_view *view, const char *text);
void hp_write_pickle_findings(const struct hp_view *view, const struct hp_anatomy *a);
void hp_write_types(const struct hp_view *view, const struct hp_anatomy *a);
void hp_write_paths(const struct hp_view *view, const struct hp_anatomy *a, size_t usual_rows);
void hp_write_globals(const struct hp_view *view, const struct hp_anatomy *a);
void hp_write_links(const struct hp_view *view, const struct hp_inspected *pickle);

#endif
