#include "read/perf/pour.h"

#include "model/path.h"
#include "read/perf/event.h"
#include "read/perf/tree.h"
#include "read/symbol.h"

#include <inttypes.h>

/* perf's own rows can miss this much beyond rounding, without any being left out. */
#define LOOSE_SHARE 0.005

static const double *figures_of(const struct hp_perf_table *t, size_t row, size_t event) {
    return t->figures.at[row * t->events.len + event].of;
}

/* NAN for a column that the table lacks. */
static double sum_column(const struct hp_perf_table *t, size_t event, enum hp_perf_column column) {
    double sum = 0;
    for (size_t row = 0; row < t->rows.len; row++)
        sum += figures_of(t, row, event)[column];
    return sum;
}

/* How an event's figures become weights. */
struct scale {
    enum hp_perf_column own; /* the column that gives own weight */
    double total;
    bool is_percent, has_periods, partial;
    double step;   /* the percentage of one sample, where all weigh the same; otherwise 0 */
    double listed; /* the share that the rows add up to; NAN when unknown */
};

static double slack(const struct hp_perf_table *t) {
    return LOOSE_SHARE + (double)t->rows.len * HP_PERF_ROUNDING;
}

/* With a fixed period every percentage is a whole number of samples, which undoes the rounding.
 * That matters because the many rows of one sample are all rounded the same way. */
static double find_step(const struct hp_perf_table *t) {
    const double rounding = 100.1 * HP_PERF_ROUNDING;
    double step = 100 / t->samples;
    if (t->events.len > 1 || t->samples_rounded || !(step > 4 * rounding && step <= 100))
        return 0;
    HP_EACH (figures, t->figures)
        if (fabs(remainder(figures->of[HP_PERF_SELF], step)) > rounding ||
            fabs(remainder(figures->of[HP_PERF_CHILDREN], step)) > rounding)
            return 0;
    return step;
}

/* A group's header adds its events together, so there only the rows can give a total. */
static struct scale find_scale(const struct hp_perf_table *t, size_t event) {
    bool alone = t->events.len == 1;
    double periods = sum_column(t, event, HP_PERF_PERIOD);
    double samples = sum_column(t, event, HP_PERF_SAMPLES);
    struct scale s = {.listed = sum_column(t, event, HP_PERF_SELF) / 100, .own = HP_PERF_SELF};
    bool cut = s.listed < 1 - slack(t);
    if (alone && t->event_count > 0 && !(isnan(s.listed) && isnan(periods))) {
        s.total = t->event_count;
        s.has_periods = true;
        s.own = isnan(periods) ? HP_PERF_SELF : HP_PERF_PERIOD;
    } else if (periods > 0 && !cut) {
        s.total = periods;
        s.has_periods = true;
        s.own = HP_PERF_PERIOD;
    } else if (isnan(s.listed)) {
        s.total = alone ? fmax(samples, t->samples_rounded ? 0 : t->samples) : samples;
        s.own = HP_PERF_SAMPLES;
    } else {
        s.total = 100;
        s.is_percent = true;
    }
    if (s.own != HP_PERF_SELF)
        s.listed = sum_column(t, event, s.own) / s.total;
    s.step = find_step(t);
    s.partial = s.listed < 1 - (s.own == HP_PERF_SELF ? slack(t) : 0);
    return s;
}

static hp_weight weight_of_percent(const struct scale *s, double percent) {
    if (s->step > 0)
        percent = rint(percent / s->step) * s->step;
    return s->is_percent || isnan(percent) ? percent : rint(percent / 100 * s->total);
}

/* Under --sort dso or comm a row is no function, and is named after what it is. */
static hp_frame_id add_frame(const struct hp_perf_table *t, const struct hp_perf_row *row,
                             struct hp_profile *p) {
    struct hp_str object = hp_perf_name(t, row->object);
    if (row->symbol)
        return hp_symbol_frame(p, hp_perf_name(t, row->symbol), object, row->kernel, false);
    struct hp_str stands_for = object.len ? hp_path_base(object) : hp_perf_name(t, row->command);
    char *name = hp_format(hp_str_starts(stands_for, "[") || !stands_for.len ? "%.*s" : "[%.*s]",
                           HP_STR_ARG(stands_for));
    hp_frame_id frame = hp_symbol_frame(p, hp_str(name), object, false, false);
    free(name);
    return frame;
}

static void add_rows(const struct hp_perf_table *t, size_t event, const struct scale *s,
                     struct hp_profile *p, struct hp_perf_placed *placed) {
    for (size_t i = 0; i < t->rows.len; i++) {
        const double *figures = figures_of(t, i, event);
        hp_weight self = figures[s->own];
        if (s->own == HP_PERF_SELF)
            self = weight_of_percent(s, self);
        hp_weight total = weight_of_percent(s, figures[HP_PERF_CHILDREN]);
        placed[i] = (struct hp_perf_placed){.frame = HP_NONE, .self = self};
        if (t->events.len > 1 && !(self > 0) && !(total > 0))
            continue;
        placed[i].frame = add_frame(t, &t->rows.at[i], p);
        placed[i].command = hp_add_string(p, hp_perf_name(t, t->rows.at[i].command));
        struct hp_row *row = hp_add_row(p, placed[i].frame, placed[i].command);
        row->self += self;
        row->total = isnan(total) ? total : fmin(fmax(row->total, total), s->total);
        row->calls = row->primitive_calls = NAN;
    }
}

static struct hp_profile *new_profile(const struct hp_perf_table *t, size_t event,
                                      const struct scale *s) {
    struct hp_measure measure =
        hp_perf_measure(hp_perf_name(t, t->events.at[event]).at, s->has_periods, HP_FLAT);
    if (s->is_percent)
        measure.unit = "percent";
    struct hp_profile *p = hp_profile_new(measure);
    p->total = s->total;
    p->traits = s->partial ? HP_PARTIAL : 0;
    p->rounding = s->total * HP_PERF_ROUNDING;
    if (t->events.len == 1 && !t->samples_rounded && !isnan(t->samples))
        p->samples = t->samples;
    else if (!s->partial)
        p->samples = sum_column(t, event, HP_PERF_SAMPLES);
    return p;
}

bool hp_perf_table_pour(const struct hp_perf_table *t, struct hp_reading *in,
                        struct hp_perf_dropped *dropped, struct hp_error *err) {
    for (size_t event = 0; t->rows.len && event < t->events.len; event++) {
        struct scale s = find_scale(t, event);
        if (s.listed > 1 + slack(t))
            return hp_fail(err,
                           "line %" PRIu64 ": the own shares of this table add up to %.0f%% "
                           "(rows of several reports pasted together?)",
                           t->rows.at[0].line, s.listed * 100);
        if (!(s.total > 0) || (t->events.len > 1 && !(s.listed > 0)))
            continue;
        struct hp_profile *p = new_profile(t, event, &s);
        struct hp_perf_placed *placed = HP_NEW(struct hp_perf_placed, t->rows.len);
        add_rows(t, event, &s, p, placed);
        if (event == 0)
            hp_perf_add_trees(t, placed, p, in->limits, dropped);
        free(placed);
        /* Merged, since a second report of the same event adds to totals as well. */
        struct hp_loaded one = {0};
        HP_PUSH(one.profiles, p);
        hp_loaded_merge(in->loaded, &one);
    }
    return true;
}
