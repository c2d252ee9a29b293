/* How results are to be shown. */
#ifndef HP_REPORT_VIEW_H
#define HP_REPORT_VIEW_H

#include "model/rank.h"

#include <stdio.h>

enum hp_format { HP_TEXT, HP_JSON, HP_MARKDOWN, HP_CSV, HP_HTML };
#define HP_FORMAT_NAMES "text|json|markdown|csv|html"

enum { HP_USUAL_COLUMNS = 100 };

struct hp_view {
    FILE *out; /* write errors are found when it is closed */
    enum hp_format format;
    enum hp_sort sort;
    long limit; /* rows per list: 0 for all, negative for each list's own default */
    unsigned columns;
    bool color;
    bool stacks; /* JSON lists every stack */
};

/* How many of `count` rows to show, in a list whose default is `usual`. */
size_t hp_rows_shown(const struct hp_view *view, size_t count, size_t usual);

#endif
