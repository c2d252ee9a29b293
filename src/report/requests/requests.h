/* Writes what `record --sample` knows beyond stacks: requests, and the lines with payloads. */
#ifndef HP_REPORT_REQUESTS_REQUESTS_H
#define HP_REPORT_REQUESTS_REQUESTS_H

#include "analyze/analysis.h"
#include "base/json.h"
#include "report/view.h"
#include "words/phrase.h"

/* "401", "2.5", or "-" when there are no requests to divide by. */
struct hp_phrase hp_average(double amount, double requests);

/* Writes nothing for a profile that has none, and otherwise ends with a blank line. */
void hp_write_requests(const struct hp_view *view, const struct hp_diagnosis *d);

/* Starts with a blank line. */
void hp_write_payloads(const struct hp_view *view, const struct hp_diagnosis *d);

/* Members of a profile's object, and of the report's. */
void hp_json_requests(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d);
void hp_json_counted_sites(struct hp_json *j, const struct hp_view *view,
                           const struct hp_analysis *analysis);

#endif
