/* Finds the parts of pstats' printed output in lines of text.
 *
 * It goes by words and not by columns, so prefixes, re-spacing and lost line breaks do no harm. */
#ifndef HP_READ_PSTATS_TEXT_SCAN_H
#define HP_READ_PSTATS_TEXT_SCAN_H

#include "base/buffer.h"

enum hp_part_kind {
    HP_PART_SUMMARY,      /* 9 function calls (8 primitive calls) in 0.556 seconds */
    HP_PART_ORDER,        /* Ordered by: internal time */
    HP_PART_REDUCED,      /* List reduced from 297 to 30 due to restriction <30> */
    HP_PART_COLUMNS,      /* ncalls tottime percall cumtime percall */
    HP_PART_LISTING,      /* Function was called by... */
    HP_PART_FIGURES,      /* 9/1 0.002 0.000 32.177 32.177 job.py:1(main); an edge has two times */
    HP_PART_CALLERS,      /* job.py:1(main) <- */
    HP_PART_CALLEES,      /* job.py:1(main) -> */
    HP_PART_COUNTED_EDGE, /* job.py:1(main)(40) 0.144 */
    HP_PART_DAMAGED,      /* what is left of a row */
};

struct hp_named_cost {
    enum hp_part_kind kind;
    struct hp_str text; /* the function's label, or the heading's own words */
    double counts[2];   /* on each side of the slash; the same without one */
    double cells[4];
    size_t cell_count;
    bool has_percentages; /* the sampler's own table: its first and third cells */
};

/* Set `take` and `context`, and leave the rest zero. */
struct hp_scanner {
    void (*take)(void *context, const struct hp_named_cost *part);
    void *context;

    struct hp_named_cost pending; /* figures whose label may have been wrapped onto the next line */
    hp_buffer cut_label;          /* its start, when the wrap came inside it */
    hp_buffer unescaped;
    size_t prefix_bytes; /* that a logger put before each line of a listing */
    bool found, after_row;
};

/* True when a word after the first is like "0.125": a quick way to rule out rows and totals. */
bool hp_has_decimal(struct hp_str line);

void hp_scan_line(struct hp_scanner *s, struct hp_str line);

/* Also releases the scanner's memory. */
void hp_scan_end(struct hp_scanner *s);

#endif
