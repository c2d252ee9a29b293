/* What pstats prints, in any state that a paste leaves it in.
 *
 *       15820494 function calls (15495855 primitive calls) in 267.533 seconds
 *    Ordered by: internal time
 *    ncalls  tottime  percall  cumtime  percall filename:lineno(function)
 *   957/1      0.002    0.000   32.177   32.177 {built-in method builtins.exec}
 *
 *   Function              was called by...
 *   copy.py:118(deepcopy) <-  600    0.001    1.206  catalog.py:87(normalize)
 *
 * One profile is often printed several times over, sorted differently or as listings. It counts
 * once; a table that differs from what came before starts another profile, and those add up. */
#include "read/paste.h"
#include "read/pstats/printed.h"
#include "read/pstats/text_scan.h"

enum { PRINTED_DECIMALS_PER_UNIT = 1000 };

enum layout {
    CALLS,          /* calls/primitive, then times in seconds */
    SAMPLES,        /* the same columns, with on-stack/leaf samples */
    SAMPLER_TIMED,  /* leaf/on-stack, then percentages and times, each in its own unit */
    SAMPLER_COUNTS, /* the same, without the heading that gives the unit */
};

/* What was said since the last row. */
struct heading {
    bool has_summary, reduced;
    double calls, seconds;
    uint64_t view; /* a hash of its order and restrictions */
};

struct reader {
    struct hp_reading *in;
    struct hp_error *err;
    bool failed;
    struct hp_printed printed;
    struct hp_map views; /* in which `printed` has been seen */
    struct heading heading;
    enum layout layout;
    double self_ns, total_ns, best_percentage;
    hp_buffer subject; /* the function whose edges are being listed */
    bool of_callers;
    bool saw_summary;
    size_t runs;
};

static void start_profile(struct reader *r) {
    r->runs += r->printed.has_summary && r->printed.row_count;
    hp_printed_add(&r->printed, r->in);
    hp_printed_clear(&r->printed);
    hp_map_free(&r->views);
    r->views = (struct hp_map){0};
    r->best_percentage = 0;
}

static hp_weight to_weight(struct reader *r, double value, double unit_ns) {
    hp_weight weight = rint(value * unit_ns);
    r->printed.negative |= weight < 0;
    if (!r->failed && !hp_check_weight(fabs(weight), r->err))
        r->failed = !hp_fail_at_line(r->in, r->err);
    r->printed.rounding = fmax(r->printed.rounding, unit_ns / PRINTED_DECIMALS_PER_UNIT / 2);
    return fmax(weight, 0);
}

static void apply_heading(struct reader *r, bool of_listing) {
    struct heading heading = r->heading;
    struct hp_printed *printed = &r->printed;
    r->heading = (struct heading){0};
    if (heading.has_summary) {
        bool same_run = printed->calls == heading.calls &&
                        printed->total == hp_weight_of_seconds(heading.seconds) &&
                        hp_map_get(&r->views, heading.view) == HP_NONE;
        if (printed->has_summary ? !same_run : printed->row_count > 0)
            start_profile(r);
        *hp_map_at(&r->views, heading.view) = 0;
        printed->has_summary = true;
        printed->calls = heading.calls;
        printed->total = to_weight(r, heading.seconds, 1e9);
    }
    *(of_listing ? &printed->listing_reduced : &printed->table_reduced) |= heading.reduced;
}

static bool same_figures(struct hp_figures a, struct hp_figures b) {
    return !islessgreater(a.self, b.self) && !islessgreater(a.total, b.total) &&
           !islessgreater(a.calls, b.calls);
}

/* yappi prints the two counts the other way round. */
static struct hp_figures figures_of(struct reader *r, const struct hp_named_cost *part, size_t self,
                                    size_t total) {
    return (struct hp_figures){
        to_weight(r, part->cells[self], 1e9), to_weight(r, part->cells[total], 1e9),
        fmax(part->counts[0], part->counts[1]), fmin(part->counts[0], part->counts[1])};
}

/* The sampler prints no total, but its largest percentage gives it. */
static void note_percentage(struct reader *r, const struct hp_named_cost *part, hp_weight total) {
    double percentage = part->cells[2];
    if (percentage < 0.05 || percentage <= r->best_percentage || part->counts[1] < 1)
        return;
    r->best_percentage = percentage;
    r->printed.has_summary = true;
    r->printed.calls = NAN;
    r->printed.samples = rint(part->counts[1] * 100 / percentage);
    r->printed.total = rint(total / part->counts[1] * r->printed.samples);
}

static struct hp_figures row_figures(struct reader *r, const struct hp_named_cost *part) {
    if (r->layout == SAMPLER_COUNTS)
        return (struct hp_figures){part->counts[0], part->counts[1], NAN, NAN};
    if (r->layout == SAMPLER_TIMED) {
        hp_weight self = to_weight(r, part->cells[1], r->self_ns);
        return (struct hp_figures){self, to_weight(r, part->cells[3], r->total_ns), NAN, NAN};
    }
    /* A cell per call is blank when its count is zero. */
    return figures_of(r, part, 0, part->counts[0] == 0 && part->cell_count < 4 ? 1 : 2);
}

static void add_row(struct reader *r, const struct hp_named_cost *part) {
    struct hp_printed *printed = &r->printed;
    if (part->has_percentages != (r->layout >= SAMPLER_TIMED))
        r->layout = part->has_percentages ? SAMPLER_COUNTS : CALLS;
    bool sampled = r->layout != CALLS, untimed = r->layout == SAMPLER_COUNTS;
    r->subject.len = 0;
    if (printed->row_count && (printed->sampled != sampled || printed->untimed != untimed))
        start_profile(r);
    apply_heading(r, false);
    uint32_t id = hp_interned(&printed->labels, part->text);
    if (id != HP_NONE && printed->functions.at[id].has_row &&
        !same_figures(printed->functions.at[id].figures, row_figures(r, part)))
        start_profile(r);
    id = hp_printed_function(printed, part->text);
    struct hp_printed_function *function = &printed->functions.at[id];
    printed->row_count += !function->has_row;
    printed->sampled = sampled;
    printed->untimed = untimed;
    function->has_row = true;
    function->figures = row_figures(r, part);
    if (part->has_percentages)
        note_percentage(r, part, function->figures.total);
}

static uint32_t add_subject(struct reader *r) {
    uint32_t id = hp_printed_function(&r->printed, hp_buffer_str(&r->subject));
    struct hp_printed_function *function = &r->printed.functions.at[id];
    *(r->of_callers ? &function->has_callers : &function->has_callees) = true;
    return id;
}

static struct hp_printed_edge *find_edge(struct reader *r, struct hp_str other_label,
                                         struct hp_figures figures) {
    struct hp_printed *printed = &r->printed;
    uint32_t subject = add_subject(r), other = hp_printed_function(printed, other_label);
    struct hp_printed_edge edge = {r->of_callers ? other : subject, r->of_callers ? subject : other,
                                   figures};
    uint32_t *index = hp_map_at(&printed->edge_index, hp_pair(edge.caller, edge.callee));
    if (*index == HP_NONE) {
        *index = (uint32_t)printed->edges.len;
        HP_PUSH(printed->edges, edge);
    }
    return &printed->edges.at[*index];
}

static void add_edge(struct reader *r, const struct hp_named_cost *part) {
    bool counted = part->kind == HP_PART_COUNTED_EDGE;
    struct hp_figures figures =
        counted ? (struct hp_figures){NAN, NAN, part->counts[0], NAN} : figures_of(r, part, 0, 1);
    if (!same_figures(find_edge(r, part->text, figures)->figures, figures)) {
        start_profile(r);
        find_edge(r, part->text, figures);
    }
    /* The time after a bare count is not the edge's, but all of the named function's. */
    uint32_t other = hp_printed_function(&r->printed, part->text);
    if (counted && !r->printed.functions.at[other].has_row)
        r->printed.functions.at[other].figures.total = to_weight(r, part->cells[0], 1e9);
}

static void add_figures(struct reader *r, const struct hp_named_cost *part) {
    size_t blanks = (size_t)(part->counts[0] == 0) + (size_t)(part->counts[1] == 0);
    if (r->subject.len && (part->kind == HP_PART_COUNTED_EDGE || part->cell_count == 2))
        add_edge(r, part);
    else if (part->cell_count + blanks >= HP_COUNT(part->cells))
        add_row(r, part);
    else
        hp_skip_this_line(r->in);
}

/* In nanoseconds. The third choice is microseconds, however a paste spells them. */
static double unit_after(struct hp_str columns, const char *name) {
    struct hp_str unit =
        hp_str_trim(hp_str_from(columns, (size_t)hp_str_find(columns, name) + strlen(name)));
    return hp_str_starts(unit, "(s)") ? 1e9 : hp_str_starts(unit, "(ms)") ? 1e6 : 1e3;
}

static void set_layout(struct reader *r, struct hp_str columns) {
    r->layout = hp_str_has(columns, "sample%")    ? SAMPLER_TIMED
                : hp_str_has(columns, "nsamples") ? SAMPLES
                                                  : CALLS;
    r->self_ns = unit_after(columns, "tottime");
    r->total_ns = unit_after(columns, "cumtime");
    r->subject.len = 0;
}

static void take_part(void *context, const struct hp_named_cost *part) {
    struct reader *r = context;
    switch (part->kind) {
    case HP_PART_SUMMARY:
        r->heading = (struct heading){true, false, part->counts[0], part->cells[0], 0};
        r->saw_summary = true;
        break;
    case HP_PART_ORDER:
    case HP_PART_REDUCED:
        r->heading.reduced |= part->kind == HP_PART_REDUCED;
        r->heading.view = r->heading.view * 31 + hp_hash(part->text);
        break;
    case HP_PART_COLUMNS:
        set_layout(r, part->text);
        break;
    case HP_PART_LISTING:
        r->subject.len = 0;
        break;
    case HP_PART_CALLERS:
    case HP_PART_CALLEES:
        apply_heading(r, true);
        r->of_callers = part->kind == HP_PART_CALLERS;
        r->subject.len = 0;
        hp_buffer_add(&r->subject, part->text);
        add_subject(r);
        break;
    case HP_PART_FIGURES:
    case HP_PART_COUNTED_EDGE:
        add_figures(r, part);
        break;
    case HP_PART_DAMAGED:
        hp_skip_this_line(r->in);
        break;
    }
}

static bool read_text(struct hp_reading *in, struct hp_error *err) {
    struct reader r = {.in = in, .err = err, .failed = !hp_source_unpack(in->source, err)};
    struct hp_scanner scanner = {.take = take_part, .context = &r};
    hp_buffer room = {0};
    for (struct hp_str line; !r.failed && hp_next_pasted_line(in, &room, &line);)
        hp_scan_line(&scanner, line);
    hp_scan_end(&scanner);
    start_profile(&r);
    free(room.at);
    free(r.subject.at);
    if (r.runs > 1)
        hp_warn(&in->loaded->warnings, "several-runs",
                "%s holds the tables of %zu runs, which were added up; if they are a before and "
                "an after, save each in a file of its own and use `hotpickle diff`",
                in->path, r.runs);
    if (r.failed || in->loaded->profiles.len)
        return !r.failed;
    hp_fail(err, r.saw_summary ? "the pstats table is empty: no rows follow its heading"
                               : "found no row of a pstats table");
    return hp_fail_at_line(in, err);
}

static void note_evidence(void *context, const struct hp_named_cost *part) {
    enum hp_match *match = context;
    if (part->kind == HP_PART_COUNTED_EDGE || part->kind == HP_PART_FIGURES)
        *match = HP_YES;
    else if (*match == HP_NO && (part->kind == HP_PART_SUMMARY || part->kind == HP_PART_COLUMNS))
        *match = HP_MAYBE;
}

static enum hp_match probe(struct hp_str head) {
    enum hp_match match = HP_NO;
    struct hp_scanner scanner = {.take = note_evidence, .context = &match};
    hp_buffer room = {0};
    while (head.len && match != HP_YES) {
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room);
        if (scanner.pending.cell_count || hp_has_decimal(line) || hp_str_has(line, "tottime") ||
            hp_glob("*,*,*,*,*,*)|*,*,*,*,*,*}", line))
            hp_scan_line(&scanner, line);
    }
    hp_scan_end(&scanner);
    free(room.at);
    return match;
}

const struct hp_reader hp_pstats_text_reader = {
    .name = "pstats-text", .probe = probe, .read = read_text};
