#include "inside/sampler/stretches.h"

#include "inside/ledger/ledger.h"

/* Of the thread's own CPU time, so that a busy machine makes no short turn long. */
enum { LONG_NS = 50 * 1000 * 1000 };

static void vote(struct hp_stretch *s, const struct hp_moment *now) {
    bool leads = now->coroutine.code == s->leader.code;
    s->lead_ns += leads ? now->weight_ns : -now->weight_ns;
    if (leads || s->lead_ns < 0)
        s->leader = now->coroutine;
    if (s->lead_ns >= 0)
        return;
    s->lead_ns = -s->lead_ns;
    if (s->counted) { /* the next coroutine of this turn has a stretch of its own */
        s->counted = false;
        s->used_ns = 0;
    }
}

/* It is charged as it goes, since its request may have ended by the tick after it. */
void hp_follow_stretch(struct hp_stretch *s, const struct hp_moment *now) {
    bool has_clock = now->cpu_ns >= 0 && s->last_cpu_ns >= 0;
    int64_t used_ns = has_clock ? now->cpu_ns - s->last_cpu_ns : now->weight_ns;
    if (now->turn != s->turn) {
        *s = (struct hp_stretch){.turn = now->turn};
        used_ns = 0;
    }
    s->last_cpu_ns = now->cpu_ns;
    if (!now->computes)
        return;
    vote(s, now);
    s->used_ns += used_ns;
    s->uncharged_ns += now->weight_ns;
    if (s->used_ns < LONG_NS)
        return;
    hp_ledger_charge(hp_request_of(now->token),
                     (struct hp_sum){.topic = HP_STRETCHES,
                                     .subject = s->leader.frame,
                                     .count = !s->counted,
                                     .amount = (uint64_t)s->uncharged_ns});
    s->counted = true;
    s->uncharged_ns = 0;
}
