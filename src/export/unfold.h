/* Stacks for profiles that recorded none. docs/reference/commands.md has the method. */
#ifndef HP_EXPORT_UNFOLD_H
#define HP_EXPORT_UNFOLD_H

#include "model/profile.h"

/* Takes a finished profile without stack evidence, and returns a new finished one with stacks.
 *
 * Each function keeps its own time, and the profile its total; what no row accounts for goes to a
 * gap. Stacks made from edges are HP_ESTIMATED, and there are at most HP_UNFOLD_SPARE more of them
 * than functions and re-entries. A table without callers gives stacks of one frame, and HP_PARTIAL.
 * NULL when the profile has neither own times nor call trees. */
struct hp_profile *hp_unfold(const struct hp_profile *p);

enum { HP_UNFOLD_SPARE = 100000, HP_UNFOLD_DEPTH = 200 };

/* For each function of `copy`, the same one in `original`, or HP_NONE. The caller frees it. */
hp_function_id *hp_originals(const struct hp_profile *copy, const struct hp_profile *original);

#endif
