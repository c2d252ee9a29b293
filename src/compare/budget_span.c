#include "compare/budget_span.h"

#include <math.h>

static double change(double after, double before, bool relative) {
    return !relative ? after - before : after == before ? 0 : after / before - 1;
}

struct hp_span hp_growth(struct hp_span after, const hp_spans *before, bool relative) {
    struct hp_span all = {0, INFINITY, 0};
    double least = INFINITY, most = 0;
    HP_EACH (run, *before) {
        all = (struct hp_span){all.value + run->value, fmin(all.low, run->low),
                               fmax(all.high, run->high)};
        least = fmin(least, run->value);
        most = fmax(most, run->value);
    }
    double mean = all.value / (double)before->len;
    struct hp_span growth = {change(after.value, mean, relative),
                             change(after.low, all.high, relative),
                             change(after.high, all.low, relative)};
    if (after.value - mean <= most - least)
        growth.low = fmin(growth.low, 0);
    return growth;
}

enum hp_result hp_judge(struct hp_span measured, double limit) {
    limit += fmax(limit, 1e-3) * 1e-9; /* decimal rounding */
    return measured.low > limit ? HP_EXCEEDED : measured.high > limit ? HP_UNDECIDED : HP_HOLDS;
}
