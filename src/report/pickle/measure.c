#include "report/pickle/measure.h"

#include "python/interpreter.h"
#include "report/json.h"
#include "report/report.h"
#include "report/sections.h"

static void json_spread(struct hp_json *j, const char *key, struct hp_spread spread) {
    hp_json_number(j, key, spread.median);
    hp_json_number(j, "low", spread.low);
    hp_json_number(j, "high", spread.high);
}

static void write_json(const struct hp_view *view, const struct hp_measured_pickle *pickle) {
    const struct hp_measurement *m = pickle->measurement;
    struct hp_json *j = &(struct hp_json){.out = view->out};
    hp_json_object(j, NULL);
    hp_json_number(j, "schema", 1);
    hp_json_string(j, "path", pickle->path);
    hp_json_number(j, "bytes", (double)pickle->bytes);
    hp_json_number(j, "protocol", pickle->protocol);
    hp_json_string(j, "python", m->python);
    hp_json_array(j, "timings");
    HP_EACH (timing, m->timings) {
        hp_json_object(j, NULL);
        hp_json_string(j, "operation", timing->operation);
        json_spread(j, "seconds", timing->seconds);
        hp_json_number(j, "runs", timing->runs);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_array(j, "alternatives");
    HP_EACH (other, m->alternatives) {
        hp_json_object(j, NULL);
        hp_json_string(j, "id", other->id);
        hp_json_string(j, "operation", other->operation);
        hp_json_string(j, "label", other->label);
        json_spread(j, "ratio", other->ratio);
        hp_json_number(j, "seconds", other->seconds);
        hp_json_number(j, "bytes", other->bytes);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_report(j, "report", view, pickle->analysis);
    hp_json_warnings(j, &pickle->analysis->warnings);
    hp_json_object_end(j);
    putc('\n', view->out);
}

static void csv_row(struct hp_table *table, const char *operation, const char *alternative,
                    double seconds, struct hp_spread ratio, double bytes) {
    hp_cells(table, operation, alternative, NULL);
    const double numbers[] = {seconds, ratio.median, ratio.low, ratio.high, bytes};
    for (size_t i = 0; i < HP_COUNT(numbers); i++)
        hp_number_cell(table, numbers[i]);
}

static void write_csv(const struct hp_view *view, const struct hp_measured_pickle *pickle) {
    struct hp_table table = hp_table_new(view, "llrrrrr");
    hp_cells(&table, "operation", "alternative", "seconds", "ratio", "low", "high", "bytes", NULL);
    HP_EACH (timing, pickle->measurement->timings)
        csv_row(&table, timing->operation, "", timing->seconds.median,
                (struct hp_spread){NAN, NAN, NAN}, (double)pickle->bytes);
    HP_EACH (other, pickle->measurement->alternatives)
        csv_row(&table, other->operation, other->id, other->seconds, other->ratio, other->bytes);
    hp_table_end(&table);
}

/* A difference counts only if the whole spread shows it, and it is more than a few percent. */
static const char *outcome(struct hp_spread ratio) {
    const double noise = 1.05;
    if (ratio.low > 1 && ratio.median > noise)
        return "faster";
    if (ratio.high < 1 && ratio.median < 1 / noise)
        return "slower";
    return ratio.low > 0.9 && ratio.high < 1.1 ? "the same" : "unclear";
}

static void write_verdict(const struct hp_view *view, const struct hp_measurement *m) {
    const double worthwhile = 1.15;
    hp_buffer text = {0};
    HP_EACH (timing, m->timings) {
        const struct hp_alternative *best = NULL;
        HP_EACH (other, m->alternatives)
            if (other->operation == timing->operation && other->ratio.low > 1 &&
                other->ratio.median >= worthwhile &&
                (!best || other->ratio.median > best->ratio.median))
                best = other;
        hp_buffer_printf(&text, "%s%s takes %s", text.len ? " " : "", timing->operation,
                         hp_seconds(timing->seconds.median).at);
        if (best)
            hp_buffer_printf(&text, ", and is %s as fast with %s", hp_ratio(best->ratio.median).at,
                             best->label);
        hp_buffer_add(&text, hp_str("."));
    }
    hp_paragraph(view, HP_STRONG, "%s", hp_buffer_str(&text).at);
    free(text.at);
}

static void write_operation(struct hp_table *table, const struct hp_measured_pickle *pickle,
                            const struct hp_timing *timing) {
    struct hp_spread seconds = timing->seconds;
    hp_cells(table, timing->operation, "as it is", hp_seconds(seconds.median).at, "",
             hp_phrase("%s to %s", hp_seconds(seconds.low).at, hp_seconds(seconds.high).at).at, "",
             "", NULL);
    HP_EACH (other, pickle->measurement->alternatives)
        if (other->operation == timing->operation)
            hp_cells(
                table, "", other->label, hp_seconds(other->seconds).at,
                hp_ratio(other->ratio.median).at,
                hp_phrase("%s to %s", hp_ratio(other->ratio.low).at, hp_ratio(other->ratio.high).at)
                    .at,
                isnan(other->bytes) ? "" : hp_bytes(other->bytes).at, outcome(other->ratio), NULL);
}

static void write_text(const struct hp_view *view, const struct hp_measured_pickle *pickle) {
    const struct hp_measurement *m = pickle->measurement;
    write_verdict(view, m);
    hp_paragraph(view, HP_FAINT, "%s: %s, protocol %u, in Python %s with the packages of %s",
                 pickle->path, hp_bytes((double)pickle->bytes).at, pickle->protocol,
                 hp_python_version(), m->python);
    hp_blank_line(view);
    struct hp_table table = hp_table_new(view, "llrrlrl");
    hp_cells(&table, "operation", "with", "time", "speed", "range", "size", "", NULL);
    HP_EACH (timing, m->timings)
        write_operation(&table, pickle, timing);
    hp_table_end(&table);
    hp_paragraph(
        view, HP_FAINT,
        "Each alternative takes turns with the original. Time is the median, and the range "
        "is that of the middle half of the runs.");
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "Each operation once more, under cProfile");
    hp_write_report(view, pickle->analysis);
}

void hp_write_measurement(const struct hp_view *view, const struct hp_measured_pickle *pickle) {
    if (view->format == HP_HTML)
        hp_write_report(view, pickle->analysis);
    else if (view->format == HP_JSON)
        write_json(view, pickle);
    else if (view->format == HP_CSV)
        write_csv(view, pickle);
    else
        write_text(view, pickle);
}
