/* What a page says without scripts. A notebook that is not trusted shows the same. */
#ifndef HP_REPORT_PAGE_PLAIN_H
#define HP_REPORT_PAGE_PLAIN_H

#include "analyze/analysis.h"

#include <stdio.h>

/* The verdict, and the first findings of `d` unless that is NULL. */
void hp_page_plain(FILE *out, const char *verdict, const struct hp_diagnosis *d);

#endif
