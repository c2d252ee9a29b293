/* Finds the line of source behind a row, without importing anything. */
#ifndef HP_ANALYZE_SOURCE_SITE_H
#define HP_ANALYZE_SOURCE_SITE_H

#include "analyze/diagnosis.h"

/* Sets `site` on the first few blamed functions and origins of each category that matters, and
 * warns `source-changed`. The interpreter starts only if some source is on disk. Also sets
 * `imported`, by hp_imported_at_top. */
void hp_find_sites(struct hp_diagnosis *d, const hp_names *source_roots, hp_warnings *warnings);

/* Where `caller` calls `callee`, or its definition when `callee` is HP_NONE. A non-zero `line` is
 * the executing line and needs no search. NULL when the source is not found. */
struct hp_site *hp_site_new(const struct hp_profile *p, hp_function_id caller,
                            hp_function_id callee, uint32_t line, const hp_names *source_roots);

/* The name by which source calls it: "loads" for _pickle.loads. It may point into `builtin`. */
struct hp_str hp_called_name(const struct hp_profile *p, hp_function_id f, hp_buffer *builtin);

#endif
