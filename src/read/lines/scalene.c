/* Scalene's JSON, which scripts/scalene.py reads. Scalene charges each sample to the innermost line
 * of the files that it profiles, so lines do not overlap.
 *
 *   {"elapsed_time_sec": 10.0, "files": {"feed.py": {"lines": [
 *       {"lineno": 9, "line": "item = copy.deepcopy(template)", "n_cpu_percent_python": 70.0}]}}}
 */
#include "read/json/script.h"
#include "read/label.h"
#include "read/lines/lines.h"
#include "read/paste.h"

static struct hp_profile *profile_in(struct hp_reading *in, const char *unit) {
    bool timed = strcmp(unit, "seconds") == 0;
    return hp_loaded_profile(
        in->loaded,
        (struct hp_measure){unit, timed ? "wall time" : "allocated", HP_LINES, HP_FLAT});
}

static bool take_line(struct hp_reading *in, struct hp_reply *r, struct hp_error *err) {
    bool timed = hp_reply_is(r, "seconds");
    struct hp_profile *p = profile_in(in, timed ? "seconds" : "bytes");
    struct hp_timed_line line = {.weight = rint(hp_reply_number(r) * (timed ? 1e9 : 1))};
    struct hp_str file = hp_reply_text(r), name = hp_reply_text(r);
    hp_frame_id frame = hp_defined_frame(p, name, file, (uint32_t)hp_reply_number(r));
    line.function = p->frames.at[frame].function;
    line.number = (uint32_t)hp_reply_number(r);
    line.code = hp_reply_text(r);
    hp_add_timed_line(p, line);
    return hp_check_weight(line.weight, err);
}

/* Scalene leaves out files and lines that took little. */
static bool take_record(void *context, struct hp_reply *r, struct hp_error *err) {
    if (!hp_reply_is(r, "elapsed"))
        return take_line(context, r, err);
    struct hp_profile *p = profile_in(context, "seconds");
    hp_weight elapsed = hp_weight_of_seconds(hp_reply_number(r));
    if (p->total < elapsed * 0.95)
        p->traits |= HP_PARTIAL;
    if (p->total > 0)
        p->total = fmax(p->total, elapsed);
    return hp_check_weight(elapsed, err);
}

static bool read_scalene(struct hp_reading *in, struct hp_error *err) {
    return hp_read_json(in, "scalene", take_record, in, err);
}

/* Newer versions sort their keys, which puts the long lists of stacks before the files. */
static enum hp_match probe(struct hp_str head) {
    return hp_glob("{*\"elapsed_time_sec\":*|{*\"alloc_samples\":*", hp_after_fence(head)) ? HP_YES
                                                                                           : HP_NO;
}

const struct hp_reader hp_scalene_reader = {
    .name = "scalene", .probe = probe, .read = read_scalene};
