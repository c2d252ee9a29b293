/* A pstats dictionary as plain arrays. Both of its loaders fill one, so they cannot disagree about
 * what it means. */
#ifndef HP_MODEL_STATS_TABLE_H
#define HP_MODEL_STATS_TABLE_H

#include "base/intern.h"

struct hp_stats_key {
    struct hp_str file, name;
    uint32_t line;
};

/* A row, or one caller of a row. Producers disagree on the order of the two counts. */
struct hp_stats_entry {
    uint32_t key;
    uint32_t callers; /* of a row: how many of the entries after it are its callers */
    double counts[2];
    double own_seconds, cumulative_seconds; /* NAN for a caller that has only a count */
};

/* Zeroed is empty. */
struct hp_stats_table {
    HP_VEC(struct hp_stats_key) keys; /* may repeat */
    HP_VEC(struct hp_stats_entry) entries;
    bool sampled;               /* written by the sampler of Python 3.15 */
    struct hp_interner strings; /* text that is not borrowed from the input */
};

void hp_stats_table_free(struct hp_stats_table *table);
/* Generated code can have a negative line; it counts as none. */
static inline uint32_t hp_stats_line(double line) {
    return line > 0 && line < UINT32_MAX ? (uint32_t)line : 0;
}

#endif
