/* What a sampled profile of the same run knows about the line of a call. */
#ifndef HP_ANALYZE_SOURCE_SAMPLED_H
#define HP_ANALYZE_SOURCE_SAMPLED_H

#include "model/profile.h"
#include "python/call.h"

/* Passes a row for each line on which `p->sampled_twin` saw the caller: the line, its samples, and
 * those of them that were in the callee. A millisecond counts as a sample. */
void hp_pass_sampled_lines(struct hp_arguments *rows, const struct hp_profile *p,
                           hp_function_id caller, hp_function_id callee);

#endif
