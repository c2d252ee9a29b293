#include "read/pstats/printed.h"

#include "base/buffer.h"
#include "read/label.h"
#include "read/pstats/key.h"

void hp_printed_clear(struct hp_printed *printed) {
    hp_interner_free(&printed->labels);
    hp_map_free(&printed->edge_index);
    free(printed->functions.at);
    free(printed->edges.at);
    *printed = (struct hp_printed){0};
}

uint32_t hp_printed_function(struct hp_printed *printed, struct hp_str label) {
    uint32_t id = hp_intern(&printed->labels, label);
    if (id == printed->functions.len)
        HP_PUSH(printed->functions, {.figures = {NAN, NAN, NAN, NAN}});
    return id;
}

/* pstats prints a builtin's angle brackets as braces. */
static struct hp_frame frame_of(struct hp_profile *p, struct hp_str label, bool sampled) {
    struct hp_pstats_label key;
    if (label.at[0] != '{' && hp_take_pstats_label(&label, &key)) {
        /* A web page takes <module> and <lambda> for tags, and shows nothing. */
        struct hp_str name = key.name.len ? key.name : hp_str("<unnamed>");
        return (struct hp_frame){.function =
                                     hp_pstats_function(p, key.file, sampled ? 0 : key.line, name),
                                 .line = sampled ? key.line : 0};
    }
    hp_str_skip(&label, "{");
    hp_str_drop(&label, "}");
    char *name = hp_format("<%.*s>", HP_STR_ARG(label));
    hp_function_id function = hp_pstats_function(p, hp_str("~"), 0, hp_str(name));
    free(name);
    return (struct hp_frame){.function = function};
}

/* Bounds from edges hold only when every edge is there, with its times. */
static bool has_whole_graph(const struct hp_printed *printed) {
    bool callers = true, callees = true;
    HP_EACH (function, printed->functions) {
        callers = callers && function->has_callers;
        callees = callees && function->has_callees;
    }
    return printed->edges.len && !printed->listing_reduced && (callers || callees);
}

static bool has_edge_times(const struct hp_printed *printed) {
    HP_EACH (edge, printed->edges)
        if (isnan(edge->figures.total))
            return false;
    return !printed->sampled;
}

struct sums {
    hp_weight self, largest;
    double calls;
};

static struct sums add_up(const struct hp_printed *printed) {
    struct sums sums = {0};
    HP_EACH (function, printed->functions) {
        sums.self += fmax(function->figures.self, 0);
        sums.largest = fmax(sums.largest, function->figures.total);
        sums.calls += function->has_row ? function->figures.calls : 0;
    }
    return sums;
}

static bool lacks_rows(const struct hp_printed *printed, struct sums sums) {
    if (printed->has_summary && sums.calls >= 0)
        return sums.calls < printed->calls;
    hp_weight slack = printed->rounding * sqrt((double)printed->functions.len) * 2;
    return printed->table_reduced || printed->listing_reduced ||
           sums.self + slack < (printed->has_summary ? printed->total : sums.largest);
}

static void add_figures(struct hp_profile *p, const struct hp_printed *printed) {
    hp_function_id *ids = hp_new_ids(printed->functions.len);
    for (size_t i = 0; i < printed->functions.len; i++) {
        struct hp_figures figures = printed->functions.at[i].figures;
        struct hp_frame frame = frame_of(p, printed->labels.strings.at[i], printed->sampled);
        ids[i] = frame.function;
        struct hp_row *row = frame.line ? hp_add_row(p, hp_add_frame(p, frame), 0)
                                        : hp_function_row(p, frame.function);
        row->self += figures.self;
        row->total += fmax(figures.total, 0);
        row->calls += printed->sampled ? NAN : figures.calls;
        row->primitive_calls += printed->sampled ? NAN : figures.primitive_calls;
    }
    HP_EACH (listed, printed->edges) {
        struct hp_edge *edge = hp_add_edge(p, ids[listed->caller], ids[listed->callee]);
        edge->self += listed->figures.self;
        edge->total += listed->figures.total;
        edge->calls += printed->sampled ? NAN : listed->figures.calls;
        edge->primitive_calls += printed->sampled ? NAN : listed->figures.primitive_calls;
    }
    free(ids);
}

static void warn_of_inference(struct hp_reading *in, bool some_totals_open) {
    HP_EACH (warning, in->loaded->warnings)
        if (strcmp(warning->id, "total-inferred") == 0)
            return;
    hp_warn(&in->loaded->warnings, "total-inferred",
            "%s: the line with the total time is missing, so the total was worked out from the "
            "rows and shares may be too high%s",
            in->path,
            some_totals_open ? "; functions that call one another may have more cumulative time "
                               "than is shown, so include the print_stats table"
                             : "");
}

void hp_printed_add(struct hp_printed *printed, struct hp_reading *in) {
    if (!printed->functions.len)
        return;
    bool whole = has_whole_graph(printed), timed = has_edge_times(printed);
    hp_weight open = timed ? hp_printed_fill_rows(printed) : 0;
    struct sums sums = add_up(printed);
    struct hp_measure measure = {printed->untimed ? "samples" : "seconds", NULL,
                                 printed->sampled ? HP_SAMPLED : HP_TRACED,
                                 whole && timed ? HP_EDGES : HP_FLAT};
    struct hp_profile *p = hp_loaded_profile(in->loaded, measure);
    add_figures(p, printed);
    hp_weight total = printed->has_summary ? printed->total : fmax(sums.self, sums.largest);
    p->total += total;
    p->rounding += printed->rounding;
    if (printed->samples > 0)
        hp_count_samples(p, printed->samples);
    if (!whole && (lacks_rows(printed, sums) || !printed->row_count))
        p->traits |= HP_PARTIAL;
    if (!printed->has_summary)
        warn_of_inference(in, open > total / 100);
    if (printed->negative)
        hp_warn(&in->loaded->warnings, "inconsistent-times",
                "%s: some times are negative and count as zero", in->path);
}
