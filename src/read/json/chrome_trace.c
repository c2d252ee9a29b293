/* A Chrome trace, which scripts/chrome_trace.py reads.
 *
 *   {"traceEvents": [{"ph": "X", "name": "main (app.py:9)", "ts": 0, "dur": 1500, "tid": 7}]}
 *   [{"ph": "B", "name": "main", "ts": 0, "tid": 7}, {"ph": "E", "ts": 1500, "tid": 7}] */
#include "read/json/script.h"
#include "read/paste.h"

static bool read_trace(struct hp_reading *in, struct hp_error *err) {
    return hp_read_json_stacks(in, "chrome_trace", err);
}

static enum hp_match probe(struct hp_str head) {
    head = hp_after_fence(head);
    bool is_list = hp_str_skip(&head, "[") && hp_glob("{*\"ph\":*", hp_str_trim(head));
    return is_list || hp_glob("{*\"traceEvents\":*", head) ? HP_YES : HP_NO;
}

const struct hp_reader hp_chrome_trace_reader = {
    .name = "chrome-trace", .probe = probe, .read = read_trace};
