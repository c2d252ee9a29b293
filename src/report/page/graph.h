/* A profile's functions, calls and flame graph, as the page's script takes them.
 * viewer/types.d.ts describes the result. */
#ifndef HP_REPORT_PAGE_GRAPH_H
#define HP_REPORT_PAGE_GRAPH_H

#include "analyze/analysis.h"
#include "base/json.h"

/* Writes members of the open object. `changes` is by function: how its total differs from the
 * other run's; NULL outside a diff. With `whole`, nothing is pruned. */
void hp_page_graph(struct hp_json *j, const struct hp_diagnosis *d, const hp_weight *changes,
                   bool whole);

#endif
