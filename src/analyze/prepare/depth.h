/* perf keeps 127 frames of a stack unless it is told otherwise, and does not say when it cut one.
 */
#ifndef HP_ANALYZE_PREPARE_DEPTH_H
#define HP_ANALYZE_PREPARE_DEPTH_H

#include "model/profile.h"

/* Sets HP_DEPTH_CAPPED if that shows. The stacks must still have all their frames. */
void hp_note_depth_limit(struct hp_profile *p);

#endif
