/* The heading and the rows of a `perf report` table. */
#ifndef HP_READ_PERF_COLUMNS_H
#define HP_READ_PERF_COLUMNS_H

#include "base/buffer.h"

enum hp_perf_column {
    HP_PERF_CHILDREN,
    HP_PERF_SELF,
    HP_PERF_SAMPLES,
    HP_PERF_PERIOD,
    HP_PERF_OTHER_PERCENT,
    HP_PERF_COMMAND, /* the first that holds text */
    HP_PERF_TASK,    /* "4242:python" */
    HP_PERF_OBJECT,
    HP_PERF_SYMBOL,
    HP_PERF_OTHER,
};

enum { HP_PERF_MOST_COLUMNS = 24, HP_PERF_MOST_EVENTS = 32 };

struct hp_perf_columns {
    enum hp_perf_column at[HP_PERF_MOST_COLUMNS];
    size_t len;
    bool nested;       /* --hierarchy: a row has one of the text columns, by its indentation */
    char separator[8]; /* of -t; empty for spaces */
};

/* One event's numbers in a row: the two percentages, then the two counts. NAN where missing. */
struct hp_perf_figures {
    double of[HP_PERF_OTHER_PERCENT];
};

struct hp_perf_cells {
    struct hp_perf_figures figures[HP_PERF_MOST_EVENTS];
    struct hp_str command, object, symbol, other;
    bool kernel;
};

bool hp_perf_has_column(const struct hp_perf_columns *columns, enum hp_perf_column column);

/* The index of the first column that holds text. */
size_t hp_perf_first_text(const struct hp_perf_columns *columns);

/* Reads "Children  Self  Command ...". Like the next, it changes nothing when it fails. */
bool hp_perf_read_heading(struct hp_str text, struct hp_perf_columns *columns);

/* Works the columns out from a row, for a table without a heading. */
bool hp_perf_guess_columns(struct hp_str row, struct hp_perf_columns *columns);

/* True for a row such as "6.23%  libc.so.6  [.] free". From "python" there, one could not tell. */
bool hp_perf_has_lone_object(struct hp_str row);

/* Each number comes once per event of a group. The cells may point into `room`. */
bool hp_perf_read_row(const struct hp_perf_columns *columns, size_t events, struct hp_str text,
                      hp_buffer *room, struct hp_perf_cells *cells);

/* "12.34%", or "12,34%" as some locales have it. */
bool hp_perf_read_percent(struct hp_str word, double *percent);

/* The offset of the "[.]" or "[k]" before a symbol, or -1. */
ptrdiff_t hp_perf_find_mode(struct hp_str text);

#endif
