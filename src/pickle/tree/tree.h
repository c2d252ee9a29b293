/* The steps from a walker's tally to a finished anatomy. */
#ifndef HP_PICKLE_TREE_H
#define HP_PICKLE_TREE_H

#include "pickle/texts.h"
#include "pickle/tree/tally.h"

/* Fills the nodes, the tables and the findings. It may replace the tally. */
void hp_finish_anatomy(struct hp_anatomy *a, struct hp_tally **tally, const hp_texts *texts);

#endif
