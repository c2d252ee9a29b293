/* Looks in a finished tree for what would make the pickle smaller, faster or safer. */
#ifndef HP_PICKLE_FINDINGS_H
#define HP_PICKLE_FINDINGS_H

#include "pickle/anatomy.h"

void hp_find_savings(struct hp_anatomy *a);

const char *hp_finding_id(enum hp_finding_kind kind);

/* Bytes per item in the smallest array that can take a node's numbers; 0 when none can. */
unsigned hp_packed_width(const struct hp_pickle_node *node);

#endif
