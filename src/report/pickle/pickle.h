/* Writes what fills pickles, as text, Markdown, CSV or JSON. */
#ifndef HP_REPORT_PICKLE_PICKLE_H
#define HP_REPORT_PICKLE_PICKLE_H

#include "base/json.h"
#include "pickle/link.h"
#include "report/view.h"

struct hp_inspected {
    const char *path;
    const char *compression; /* or NULL */
    struct hp_anatomy *anatomy;
    hp_links links;
};

typedef HP_VEC(struct hp_inspected) hp_inspections;

/* The set holds the warnings, and any profiles that were given beside the pickles. */
void hp_write_pickles(const struct hp_view *view, const hp_inspections *pickles,
                      const struct hp_loaded *loaded);
void hp_json_pickles(struct hp_json *j, const struct hp_view *view, const hp_inspections *pickles,
                     const struct hp_loaded *loaded);

/* What was found and what to do about it. The caller frees it. */
char *hp_finding_message(const struct hp_anatomy *a, const struct hp_finding *finding);

/* The rows of `types` that a list leaves out, as one. */
struct hp_type_row hp_other_types(const struct hp_anatomy *a, size_t shown);

#endif
