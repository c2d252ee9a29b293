/* Adds up the anatomies of a store's values, path by path. */
#ifndef HP_PICKLE_SUM_H
#define HP_PICKLE_SUM_H

#include "pickle/anatomy.h"

/* Zeroed is empty. */
struct hp_sum {
    struct hp_anatomy *anatomy;
    struct hp_map index;
    hp_ids children; /* how many, by node */
    hp_ids nodes;    /* in the sum, of each node of the anatomy that was added last */
    hp_ids types;    /* likewise */
};

void hp_sum_add(struct hp_sum *sum, const struct hp_anatomy *a);

/* Gives the sum its tables and findings, and releases the rest. Values are loaded one by one, so
 * what repeats only from one to the next is no finding. */
struct hp_anatomy *hp_sum_finish(struct hp_sum *sum);

#endif
