#include "report/fix.h"

#include "report/document.h"
#include "report/json.h"
#include "words/phrase.h"

enum { USUAL_REJECTIONS = 10 };

static double speedup(const struct hp_fix_timing *t) {
    return t->rounds ? t->before_seconds / t->after_seconds : 1;
}

static void json_timing(struct hp_json *j, const struct hp_fix_timing *t) {
    hp_json_number(j, "speedup", speedup(t));
    const char *keys[] = {"before", "after", "low", "high"};
    const double numbers[] = {t->before_seconds, t->after_seconds, t->low, t->high};
    for (size_t i = 0; i < HP_COUNT(keys); i++)
        hp_json_number(j, keys[i], t->rounds ? numbers[i] : NAN);
    hp_json_number(j, "rounds", t->rounds);
}

static void json_candidates(struct hp_json *j, const char *key, const hp_candidates *candidates) {
    hp_json_array(j, key);
    HP_EACH (c, *candidates) {
        hp_json_object(j, NULL);
        hp_json_string(j, "id", c->id);
        hp_json_string(j, "file", c->file);
        hp_json_number(j, "line", c->line);
        hp_json_string(j, "why", c->why);
        hp_json_number(j, "share", c->share);
        if (c->confirm) {
            hp_json_string(j, "confirm", *c->confirm ? c->confirm : NULL);
            hp_json_number(j, "equal_values", c->equal_values);
            json_timing(j, &c->timing);
        }
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

static void write_json(const struct hp_view *view, const struct hp_fixes *fixes) {
    struct hp_json j = hp_json_begin(view);
    hp_json_str(&j, "diff", hp_buffer_str(&fixes->diff));
    json_timing(&j, &fixes->timing);
    hp_json_string(&j, "clock", fixes->by_cpu ? "cpu" : "wall");
    hp_json_number(&j, "runs", fixes->runs);
    hp_json_bool(&j, "applied", fixes->applied);
    json_candidates(&j, "patches", &fixes->patches);
    json_candidates(&j, "rejected", &fixes->rejected);
    hp_json_warnings(&j, &fixes->warnings);
    hp_json_end(&j);
}

static struct hp_phrase gain(const struct hp_fix_timing *t) {
    return hp_phrase("%s as fast (%s to %s in %.0f rounds)", hp_ratio(speedup(t)).at,
                     hp_ratio(t->low).at, hp_ratio(t->high).at, t->rounds);
}

static void write_verdict(const struct hp_view *view, const struct hp_fixes *fixes) {
    if (!fixes->patches.len) {
        hp_paragraph(view, HP_STRONG, "No patch: %s.",
                     fixes->rejected.len ? "no edit is both safe and faster on this run"
                                         : "no known edit applies to what this run spends time on");
        return;
    }
    double values = 0;
    HP_EACH (patch, fixes->patches)
        values += patch->equal_values;
    const struct hp_fix_timing *t = &fixes->timing;
    hp_paragraph(view, HP_STRONG, "%s to %s%s; %s.", hp_seconds(t->before_seconds).at,
                 hp_seconds(t->after_seconds).at, fixes->by_cpu ? " of CPU time" : "",
                 values > 1 ? hp_phrase("all %s results equal", hp_count(values).at).at
                 : values   ? "the result is equal"
                            : "the output is the same");
    hp_paragraph(view, HP_PLAIN, "The whole run is %s.%s", gain(t).at,
                 fixes->tested ? " The tests pass." : "");
}

static void write_patch(const struct hp_view *view, const struct hp_candidate *patch, bool alone) {
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "%s at %s:%.0f", patch->id, patch->file, patch->line);
    hp_item(view, "why", HP_PLAIN, "%s", patch->why);
    if (!alone)
        hp_item(view, "alone", HP_PLAIN, "%s.", gain(&patch->timing).at);
    if (*patch->confirm)
        hp_item(view, "confirm", HP_PLAIN, "%s", patch->confirm);
}

static void write_rejected(const struct hp_view *view, const hp_candidates *rejected) {
    size_t shown = hp_rows_shown(view, rejected->len, USUAL_REJECTIONS);
    for (size_t i = 0; i < shown; i++) {
        const struct hp_candidate *c = &rejected->at[i];
        if (!i || c->line != c[-1].line || strcmp(c->file, c[-1].file) != 0) {
            hp_blank_line(view);
            hp_paragraph(view, HP_HEADING, "%s:%.0f, about %s of the time", c->file, c->line,
                         hp_percent(c->share).at);
        }
        hp_item(view, "rejected", HP_PLAIN, "%s: %s", c->id, c->why);
    }
    if (shown < rejected->len)
        hp_paragraph(view, HP_FAINT, "%zu more; --limit 0 lists them.", rejected->len - shown);
}

/* The bytes stay as they are, so that `patch` can read the text too. */
static void write_diff(const struct hp_view *view, struct hp_str diff) {
    hp_buffer fence = {0};
    hp_buffer_add(&fence, hp_str("```"));
    while (hp_str_has(diff, fence.at))
        hp_buffer_add(&fence, hp_str("`"));
    putc('\n', view->out);
    if (view->format == HP_MARKDOWN)
        fprintf(view->out, "%sdiff\n", fence.at);
    while (diff.len) {
        struct hp_str line = hp_str_field(&diff, '\n');
        bool colored = view->color && (hp_str_starts(line, "+") || hp_str_starts(line, "-"));
        if (colored)
            fputs(line.at[0] == '+' ? "\033[32m" : "\033[31m", view->out);
        fwrite(line.at, 1, line.len, view->out);
        fputs(colored ? "\033[0m\n" : "\n", view->out);
    }
    if (view->format == HP_MARKDOWN)
        fprintf(view->out, "%s\n", fence.at);
    free(fence.at);
}

static void write_text(const struct hp_view *view, const struct hp_fixes *fixes) {
    write_verdict(view, fixes);
    HP_EACH (patch, fixes->patches)
        write_patch(view, patch, fixes->patches.len == 1);
    write_rejected(view, &fixes->rejected);
    if (view->format == HP_MARKDOWN)
        HP_EACH (warning, fixes->warnings)
            hp_paragraph(view, HP_FAINT, "Warning: %s", warning->message);
    if (!fixes->patches.len)
        return;
    hp_blank_line(view);
    hp_paragraph(view, HP_FAINT, "The checks cover this run only: confirm the rest in review. %s",
                 fixes->applied ? "The patch has been applied."
                                : "No file was changed; --apply does that.");
    write_diff(view, hp_buffer_str(&fixes->diff));
}

void hp_write_fixes(const struct hp_view *view, const struct hp_fixes *fixes) {
    if (view->format == HP_JSON)
        write_json(view, fixes);
    else
        write_text(view, fixes);
}
