/* What line_profiler and %lprun print. A line that never ran has no figures.
 *
 *   Timer unit: 1e-06 s
 *   Total time: 2 s
 *   File: /srv/app/world.py
 *   Function: step at line 4
 *   Line #      Hits         Time  Per Hit   % Time  Line Contents
 *        5                                           def step(world):
 *        6      1000    1800000.0   1800.0     90.0      trial = copy.deepcopy(world)
 *
 * With --rich, a narrow terminal wraps the percentage to the next line, but not the source beside
 * it. So the source is taken line by line, apart from the figures. */
#include "read/label.h"
#include "read/lines/lines.h"
#include "read/paste.h"
#include "read/scan.h"
#include "read/tables/rows.h"

struct row {
    uint32_t number;
    double ticks, percent;
    struct hp_str code;
};

/* One function's table. */
struct table {
    struct hp_str file, name;
    uint32_t line;
    hp_weight total; /* NAN if its line is missing */
    HP_VEC(struct row) rows;

    /* What stands right of the figures, from the line numbered `first_number` on. */
    HP_VEC(struct hp_str) source;
    uint64_t first_number;
    bool wrapped;
};

struct reader {
    struct hp_reading *in;
    struct hp_interner strings;
    hp_weight tick; /* 0 until a `Timer unit` is seen */
    struct table table;
};

static bool take_figure(struct hp_str *line, double *figure) {
    return hp_str_to_double(hp_str_word(line), figure) && *figure >= 0 && *figure <= 1e18;
}

static double take_percent(struct hp_str *line) {
    struct hp_str rest = *line;
    double percent;
    if (!take_figure(&rest, &percent) || percent > 100)
        return NAN;
    *line = rest;
    return percent;
}

/* A line of source can be numbers too, but then they do not divide as these do. The percentage is
 * NAN if it is not on this line. */
static bool parse_row(struct hp_str line, struct row *row) {
    uint64_t number;
    double hits, per_hit;
    if (!hp_str_to_u64(hp_str_word(&line), &number) || !take_figure(&line, &hits) ||
        !take_figure(&line, &row->ticks) || !take_figure(&line, &per_hit) || hits < 1)
        return false;
    row->number = (uint32_t)number;
    row->percent = take_percent(&line);
    row->code = line;
    return fabs(row->ticks / hits - per_hit) <= 0.11 + per_hit / 50;
}

/* A row gives its time twice, as ticks and as a percentage, each with one decimal. */
static void use_finer_figures(struct table *t, hp_weight tick) {
    HP_EACH (row, t->rows)
        if (tick > t->total / 100 && !isnan(row->percent))
            row->ticks = row->percent / 100 * t->total / tick;
}

static struct hp_str code_of(const struct table *t, const struct row *row) {
    uint64_t index = row->number - t->first_number;
    return !t->wrapped ? row->code : index < t->source.len ? t->source.at[index] : hp_str("");
}

/* Without the unit, the total in seconds gives it; without both, ticks are only a count. */
static void end_table(struct reader *r) {
    struct table *t = &r->table;
    double ticks = 0, percent = 0;
    use_finer_figures(t, r->tick);
    HP_EACH (row, t->rows) {
        ticks += row->ticks;
        percent += row->percent;
    }
    bool whole = !(percent < 99 - 0.05 * (double)t->rows.len);
    hp_weight tick = r->tick ? r->tick : t->total / ticks * (whole ? 1 : percent / 100);
    bool timed = tick * ticks <= HP_MAX_WEIGHT;
    if (ticks > 0) {
        struct hp_measure measure = {timed ? "seconds" : "count", NULL, HP_LINES, HP_FLAT};
        struct hp_profile *p = hp_loaded_profile(r->in->loaded, measure);
        hp_frame_id frame = hp_defined_frame(p, t->name, t->file, t->line);
        hp_function_id function = p->frames.at[frame].function;
        hp_weight scale = timed ? tick : 1;
        HP_EACH (row, t->rows)
            hp_add_timed_line(p, (struct hp_timed_line){function, row->number, code_of(t, row),
                                                        rint(row->ticks * scale)});
        if (!whole && percent > 0) {
            p->total += rint(ticks * scale * (100 / fmax(percent, 0.05) - 1));
            p->traits |= HP_PARTIAL;
        }
    }
    free(t->rows.at);
    free(t->source.at);
    *t = (struct table){hp_str(""), hp_str("[unknown function]"), .total = NAN};
}

static bool take_heading(struct hp_str *line, const char *heading) {
    struct hp_str rest = hp_str_trim(*line);
    hp_str_skip(&rest, "> ");
    if (!hp_str_skip(&rest, heading))
        return false;
    *line = hp_str_trim(rest);
    return true;
}

static void take_function(struct reader *r, struct hp_str line) {
    uint64_t number = 0;
    hp_str_to_u64(hp_last_word(&line), &number);
    hp_str_drop(&line, " at line");
    r->table.name = hp_keep(&r->strings, line);
    r->table.line = (uint32_t)number;
}

/* False for a line that is not in the body of a table. */
static bool take_body(struct reader *r, struct hp_str line) {
    struct table *t = &r->table;
    struct row row, *last = t->rows.len ? &t->rows.at[t->rows.len - 1] : NULL;
    hp_str_skip(&line, ">");
    struct hp_str code = line;
    uint64_t number;
    if (!hp_str_to_u64(hp_str_word(&code), &number)) {
        code = line;
        if (!last || !isnan(last->percent) || isnan(last->percent = take_percent(&code)))
            return false;
        t->wrapped = true;
    } else if (!t->source.len) {
        t->first_number = number;
    }
    if (parse_row(line, &row)) {
        code = row.code = hp_keep(&r->strings, row.code);
        HP_PUSH(t->rows, row);
    }
    HP_PUSH(t->source, hp_keep(&r->strings, code));
    return true;
}

static void take_line(struct reader *r, struct hp_str line) {
    double seconds;
    if (take_body(r, line))
        return;
    if (r->table.source.len &&
        hp_glob("Timer unit:*|Total time:*|File:*|Function:*|Line #*|> Total "
                "time:*",
                hp_str_trim(line)))
        end_table(r);
    if (take_heading(&line, "Timer unit:"))
        r->tick = take_figure(&line, &seconds) ? seconds * 1e9 : 0;
    else if (take_heading(&line, "Total time:"))
        r->table.total = take_figure(&line, &seconds) ? seconds * 1e9 : NAN;
    else if (take_heading(&line, "File:") || take_heading(&line, "Could not find file "))
        r->table.file = hp_keep(&r->strings, line);
    else if (take_heading(&line, "Function:"))
        take_function(r, line);
}

static bool read_tables(struct hp_reading *in, struct hp_error *err) {
    struct reader r = {.in = in};
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    end_table(&r);
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);)
        take_line(&r, line);
    end_table(&r);
    hp_warn_of_nested_lines(in);
    hp_interner_free(&r.strings);
    free(room.at);
    return ok && (in->loaded->profiles.len
                      ? hp_keep_measured(in, err)
                      : hp_fail_as_empty(in, "`LINE HITS TIME PER-HIT PERCENT SOURCE`", err));
}

static bool is_heading(struct hp_str line) {
    return hp_glob("*Line #*Hits*Time*Per Hit*", line);
}

static enum hp_match probe(struct hp_str head) {
    return hp_str_has(head, "Hits") && hp_any_line(head, is_heading) ? HP_YES : HP_NO;
}

const struct hp_reader hp_line_profiler_text_reader = {
    .name = "line-profiler-text", .probe = probe, .read = read_tables};
