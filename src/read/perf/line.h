/* The kinds of line in the output of `perf script`. */
#ifndef HP_READ_PERF_LINE_H
#define HP_READ_PERF_LINE_H

#include "base/str.h"

enum hp_perf_line_kind {
    HP_PERF_BREAK,  /* blank, a comment or a PERF_RECORD line: whatever sample was open ends */
    HP_PERF_HEADER, /* a sample begins */
    HP_PERF_FRAME,
    HP_PERF_SOURCE, /* the source line of the frame above */
    HP_PERF_EXTRA,  /* registers, instructions, branches or source code */
    HP_PERF_UNKNOWN,
};

struct hp_perf_frame {
    uint64_t address;
    struct hp_str digits; /* of the address */
    struct hp_str symbol, object;
    bool inlined;
};

/* A field that -F left out is empty. */
struct hp_perf_line {
    struct hp_str command, event;
    struct hp_str tail; /* what follows the event */
    uint64_t period;
    bool has_period, has_thread, has_time;
    struct hp_perf_frame frame; /* a source line sets only `inlined` */
};

/* Set `loose` for a file whose headers have neither time nor event; nearly any text is one then. */
enum hp_perf_line_kind hp_perf_read_line(struct hp_str text, bool loose, struct hp_perf_line *line);

/* The frame in a header's tail, which a sample without a call chain has there; or empty. */
struct hp_str hp_perf_find_place(struct hp_str tail);

bool hp_perf_read_frame(struct hp_str text, struct hp_perf_frame *frame);

#endif
