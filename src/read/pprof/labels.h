/* The labels of pprof's samples. Each becomes a group, `key=value`, at the outer end of a stack,
 * and one that names an endpoint is a request too.
 *
 * A label that differs from one request or sample to the next would leave no two stacks alike, so
 * it is kept only when --comm names it. Sizes are kept in ranges. */
#ifndef HP_READ_PPROF_LABELS_H
#define HP_READ_PPROF_LABELS_H

#include "read/pprof/tables.h"
#include "read/reader.h"

struct hp_pprof_labels;

/* Goes through the samples to see which labels can be kept, and warns about the others. */
struct hp_pprof_labels *hp_pprof_labels_new(struct hp_pprof *file, struct hp_reading *in);
void hp_pprof_labels_free(struct hp_pprof_labels *labels);

/* The stack of the sample's labels, which its frames go beneath. */
hp_node_id hp_pprof_push_labels(struct hp_pprof_labels *labels, struct hp_profile *p,
                                struct hp_str sample);

#endif
