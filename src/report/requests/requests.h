/* Writes what `record` knows beyond stacks: requests, and the lines with payloads. */
#ifndef HP_REPORT_REQUESTS_REQUESTS_H
#define HP_REPORT_REQUESTS_REQUESTS_H

#include "analyze/analysis.h"
#include "base/json.h"
#include "report/view.h"
#include "words/phrase.h"

enum { HP_REQUEST_JSON_ROWS = 50 };

struct hp_phrase hp_tally_amount(struct hp_tally tally, double amount);   /* 401, 2.5, 248 kB */
struct hp_phrase hp_tally_in_words(struct hp_tally tally, double amount); /* 401 queries */
struct hp_phrase hp_counted_site_title(const struct hp_counted_site *site);

/* Writes nothing for a profile that has none, and otherwise ends with a blank line. */
void hp_write_requests(const struct hp_view *view, const struct hp_diagnosis *d);

/* Each starts with a blank line. */
void hp_write_payloads(const struct hp_view *view, const struct hp_diagnosis *d);
void hp_write_own_operations(const struct hp_view *view, const struct hp_diagnosis *d);

/* Those that are not standard, and so have no words of their own. The caller frees the list. */
hp_operation_sums hp_own_operations(const struct hp_diagnosis *d);

/* In these two, `request` is NULL for the whole run. */
bool hp_may_lack_calls(const struct hp_diagnosis *d, const struct hp_request *request,
                       const char *operation);
void hp_json_counted_site(struct hp_json *j, const char *key, const struct hp_diagnosis *d,
                          const struct hp_request *request, const struct hp_counted_site *site);

/* Members of a profile's object, and of the report's. */
void hp_json_requests(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d);
void hp_json_counted_sites(struct hp_json *j, const struct hp_view *view,
                           const struct hp_analysis *analysis);

/* For a diff, with the earlier side first: its leading sentences, its table and its JSON. */
void hp_write_changed_counts(const struct hp_view *view, const struct hp_diagnosis *const sides[2]);
void hp_write_request_changes(const struct hp_view *view,
                              const struct hp_diagnosis *const sides[2]);
void hp_json_request_changes(struct hp_json *j, const struct hp_view *view,
                             const struct hp_diagnosis *const sides[2]);

#endif
