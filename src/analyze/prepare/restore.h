/* Puts back the builtins that a profile leaves out.
 *
 * py-spy and its like charge pickle.loads to the line that calls it. The rules know such a call by
 * the text of that line, by the function that it is in, or by the hooks that run beneath it:
 *
 *   get (locmem.py:43);__setstate__   ->   get (locmem.py:43);_pickle.loads;__setstate__
 *
 * The new frame counts as inlined, so own time stays with the function that was recorded. A line
 * profile is treated alike: its rows or stacks must have frames with the executing line. */
#ifndef HP_ANALYZE_PREPARE_RESTORE_H
#define HP_ANALYZE_PREPARE_RESTORE_H

#include "rules/rules.h"

/* Takes a finished profile, and leaves one. `source_roots` is NULL if no source may be read. */
void hp_restore_builtins(struct hp_profile **p, const struct hp_rules *rules,
                         const hp_names *source_roots);

/* Whether hp_restore_builtins put any of these functions there, which makes their cost an
 * estimate. */
bool hp_any_restored(const struct hp_profile *p, const bool *is_member);

/* The same for one function, whose time its callers have as their own. Accepts HP_NONE. */
bool hp_was_restored(const struct hp_profile *p, hp_function_id f);

#endif
