/* Writes what fills pickles, as text, Markdown, CSV or JSON. */
#ifndef HP_REPORT_PICKLE_PICKLE_H
#define HP_REPORT_PICKLE_PICKLE_H

#include "base/json.h"
#include "model/loaded.h"
#include "pickle/findings.h"
#include "pickle/link.h"
#include "report/view.h"
#include "store/store.h"

struct hp_inspected {
    const char *path;
    struct hp_store *store;
    struct hp_anatomy *anatomy; /* the store's whole */
    hp_links links;
};

typedef HP_VEC(struct hp_inspected) hp_inspections;

/* The set holds the warnings, and any profiles that were given beside the pickles. */
void hp_write_pickles(const struct hp_view *view, const hp_inspections *pickles,
                      const struct hp_loaded *loaded);
void hp_json_pickles(struct hp_json *j, const struct hp_view *view, const hp_inspections *pickles,
                     const struct hp_loaded *loaded);

/* How many of a store's largest pickles that view can show. */
size_t hp_detailed_values(const struct hp_view *view);

/* The sentence that a pickle's or a store's report opens with. The caller frees it. */
char *hp_pickle_headline(const struct hp_inspected *pickle);

/* What was found and what to do about it. The caller frees it. */
char *hp_finding_message(const struct hp_anatomy *a, const struct hp_finding *finding);

/* The rows of `types` that a list leaves out, as one. */
struct hp_type_row hp_other_types(const struct hp_anatomy *a, size_t shown);

#endif
