/* The sentences that open a diff. */
#include "report/verdict.h"
#include "words/phrase.h"

/* A category is mentioned when it has this part of the change. */
static const double MUCH_OF_IT = 0.25;

static void add_cause(hp_buffer *out, const struct hp_diff *diff, const char *opening,
                      const struct hp_cause *cause) {
    int side = cause->function[HP_AFTER] != HP_NONE ? HP_AFTER : HP_BEFORE;
    const struct hp_profile *p = diff->side[side]->profile;
    hp_buffer_printf(out, " %s %s, by about %s%s: %s.", opening,
                     hp_title(p, cause->function[side], 0).at, cause->delta > 0 ? "+" : "",
                     hp_amount(p, cause->delta).at, cause->why);
}

static void add_causes(hp_buffer *out, const struct hp_diff *diff) {
    const struct hp_cause *first = diff->causes.at, *last = first + diff->causes.len - 1;
    add_cause(out, diff, "The largest change is in", first);
    if (last->in_library)
        add_cause(out, diff, "Beneath it, that is in", last);
    else if (last > first && fabs(first[1].delta) >= fabs(first->delta) * MUCH_OF_IT)
        add_cause(out, diff, "The next is in", &first[1]);
}

static void add_change(hp_buffer *out, const struct hp_diff *diff, const struct hp_change *most,
                       hp_weight least) {
    const struct hp_profile *p = diff->side[HP_AFTER]->profile;
    if (!most || most->delta == 0 || fabs(most->delta) < least)
        return;
    bool exact = hp_bounds_meet(diff->side[HP_BEFORE]->profile, most->cost[HP_BEFORE]) &&
                 hp_bounds_meet(p, most->cost[HP_AFTER]);
    hp_buffer_printf(out, " %s %s %sby %s%s.", hp_fit(hp_str(most->name), 70).at,
                     most->delta < 0 ? "fell" : "grew", diff->causes.len ? "" : "most, ",
                     exact ? "" : "an estimated ", hp_amount(p, fabs(most->delta)).at);
}

char *hp_diff_sentence(const struct hp_diff *diff) {
    const struct hp_profile *p = diff->side[HP_AFTER]->profile;
    hp_weight before = diff->side[HP_BEFORE]->profile->total, after = p->total;
    hp_buffer out = {0};
    hp_buffer_printf(&out, "The total went from %s to %s", hp_amount(p, before).at,
                     hp_amount(p, after).at);
    if (diff->scale != 1)
        hp_buffer_printf(&out, "; below, the first is scaled to match");
    else if (after > 0 && before >= after * 2)
        hp_buffer_printf(&out, ", %.1f times less", before / after);
    else if (before > 0 && after >= before * 2)
        hp_buffer_printf(&out, ", %.1f times more", after / before);
    else if (before > 0)
        hp_buffer_printf(&out, " (%+.1f%%)", (after / before - 1) * 100);
    hp_buffer_printf(&out, ".");

    hp_weight least = fmax(fmax(before * diff->scale, after) * 0.005,
                           fabs(after - before * diff->scale) * MUCH_OF_IT);
    if (diff->causes.len) {
        add_causes(&out, diff);
        add_change(&out, diff, diff->categories.at,
                   fmax(least, fabs(diff->causes.at[0].delta) * MUCH_OF_IT));
    } else if (diff->categories.len && fabs(diff->categories.at[0].delta) >= least) {
        add_change(&out, diff, diff->categories.at, least);
    } else {
        hp_changes own = hp_own_changes(diff);
        add_change(&out, diff, own.at, fmax(before * diff->scale, after) * 0.005);
        free(own.at);
    }
    return out.at;
}
