/* Finds the functions of a finished profile that fit a pattern. */
#ifndef HP_RULES_MATCH_H
#define HP_RULES_MATCH_H

#include "base/buffer.h"
#include "rules/rules.h"

struct hp_matcher;

struct hp_matcher *hp_matcher_new(const struct hp_profile *p);
void hp_matcher_free(struct hp_matcher *m);

/* Appends the ids of the functions that fit. */
void hp_match(const struct hp_matcher *m, const struct hp_pattern *pattern, hp_ids *found);
void hp_match_any(const struct hp_matcher *m, const struct hp_patterns *patterns, hp_ids *found);

/* Sets `out` to a builtin's name in one spelling for all producers: "_pickle.loads" for
 * "<built-in method _pickle.loads>", "_pickle.Pickler.dump" for "<method 'dump' of ...>". */
void hp_builtin_name(const struct hp_profile *p, hp_function_id f, hp_buffer *out);

/* "deepcopy" for "deepcopy"; "__init__" for "Order.__init__". */
struct hp_str hp_bare_name(const struct hp_profile *p, hp_function_id f);

/* For patterns typed by a user: a glob on the name, bare or qualified, the builtin's name, the
 * file's last components, the module, or "file:name". Works on unfinished profiles too. */
bool hp_function_fits(const struct hp_profile *p, hp_function_id f, const char *pattern);

#endif
