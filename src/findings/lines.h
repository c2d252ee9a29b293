/* Leads in a profile that timed lines, where a function's own time includes what it calls. */
#ifndef HP_FINDINGS_LINES_H
#define HP_FINDINGS_LINES_H

#include "findings/sources.h"

/* For each function, its lines of each category, and its other lines. */
void hp_leads_in_lines(struct hp_search *search);

#endif
