/* How the samples of a perf event become a profile, whichever command printed them. */
#ifndef HP_READ_PERF_EVENT_H
#define HP_READ_PERF_EVENT_H

#include "model/profile.h"

/* perf records a few events. More means damage, and each would cost a profile. */
enum { HP_PERF_MOST_PROFILES = 4096 };

#define HP_PERF_LOSS_REMEDY "record with a lower -F or a larger buffer (-m 64M)"

/* `event` is empty when the input does not name it, and must outlive the result. Periods are in
 * nanoseconds for the two clocks, and in the event's own unit otherwise. */
static inline struct hp_measure hp_perf_measure(const char *event, bool has_periods,
                                                enum hp_evidence evidence) {
    static const char clocks[] = "cpu-clock|cpu-clock:*|cpu-clock/*|"
                                 "task-clock|task-clock:*|task-clock/*";
    const char *unit = !has_periods                     ? "samples"
                       : hp_glob(clocks, hp_str(event)) ? "seconds"
                       : *event                         ? event
                                                        : "count";
    return (struct hp_measure){unit, *event ? event : NULL, HP_SAMPLED, evidence};
}

/* Counts a sample that has no call chain. */
static inline void hp_perf_add_own_weight(struct hp_profile *p, hp_frame_id frame,
                                          hp_string_id command, hp_weight weight) {
    struct hp_row *row = hp_add_row(p, frame, command);
    row->self += weight;
    row->total = row->calls = row->primitive_calls = NAN;
    p->total += weight;
}

#endif
