#include "analyze/requests/flaws.h"

/* The event loop runs for this share of the time, or more. */
static const double MUCH = 0.2;

void hp_warn_about_coroutines(const struct hp_profile *p, hp_warnings *warnings) {
    if (p->measure.method != HP_TRACED)
        return;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (hp_share(p, p->functions.at[f].total) >= MUCH &&
            hp_glob("*asyncio*base_events.py|*asyncio*runners.py", hp_file_of(p, f))) {
            hp_warn(warnings, "coroutines",
                    "%s misleads about coroutines: time spent in await goes to the event "
                    "loop, and each resumption counts as a call; hotpickle record gives "
                    "that time to the awaiting line",
                    p->measure.evidence == HP_STACKS ? "tracing" : "cProfile");
            return;
        }
    }
}
