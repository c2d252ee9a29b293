/* The JSON of docs/reference/json.md. */
#ifndef HP_REPORT_JSON_H
#define HP_REPORT_JSON_H

#include "analyze/explanation.h"
#include "base/json.h"
#include "compare/diff.h"
#include "report/view.h"

/* Each writes one object, as the value of `key` (NULL at the top). */
void hp_json_report(struct hp_json *j, const char *key, const struct hp_view *view,
                    const struct hp_analysis *analysis);
void hp_json_diff(struct hp_json *j, const char *key, const struct hp_view *view,
                  const struct hp_diff *diff);

/* Opens the top object of a command's result, and ends it and its line. */
struct hp_json hp_json_begin(const struct hp_view *view);
void hp_json_end(struct hp_json *j);

/* Pieces, written as members of the open object. */
/* `frames` and `stacks`, of a profile that has whole stacks. */
void hp_json_stacks(struct hp_json *j, const struct hp_diagnosis *d);

void hp_json_warnings(struct hp_json *j, const hp_warnings *warnings);
void hp_json_identity(struct hp_json *j, const struct hp_profile *p, hp_function_id f);
void hp_json_cost(struct hp_json *j, const struct hp_profile *p, struct hp_cost cost);
void hp_json_function_costs(struct hp_json *j, const char *key, const struct hp_view *view,
                            const struct hp_diagnosis *d, const hp_function_costs *rows);
void hp_json_category(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d,
                      const struct hp_category *category);
void hp_json_changes(struct hp_json *j, const char *key, const struct hp_view *view,
                     const struct hp_diff *diff, const hp_changes *changes);
void hp_json_explanation(struct hp_json *j, const struct hp_view *view,
                         const struct hp_explanation *e);

/* Rows in a list when --limit is not given. */
enum { HP_JSON_ROWS = 50 };

#endif
