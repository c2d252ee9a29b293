#include "compare/requests.h"
#include "report/document.h"
#include "report/requests/requests.h"

enum { SENTENCES = 2, ROWS = 6 };

static void write_sentence(const struct hp_view *view, const struct hp_request_change *change,
                           int which) {
    const double *pair = change->tallies[which];
    struct hp_tally tally = hp_tallies[which];
    const struct hp_counted_site *site = hp_grown_site(change->sites[0], change->sites[1], tally);
    double there = site ? hp_tally_at(site, tally) / change->request->count : 0;
    struct hp_phrase where = hp_phrase("%s", "");
    if (site && pair[1] > pair[0] && there >= (pair[1] - pair[0]) / 4)
        where = hp_phrase("; %s come from %s", hp_tally_amount(tally, there).at,
                          hp_counted_site_title(site).at);
    hp_paragraph(view, HP_STRONG, "%s went from %s to %s each%s.",
                 hp_fit(change->request->name, 100).at, hp_tally_amount(tally, pair[0]).at,
                 hp_tally_in_words(tally, pair[1]).at, where.at);
}

void hp_write_changed_counts(const struct hp_view *view,
                             const struct hp_diagnosis *const sides[2]) {
    hp_request_changes changes = hp_compare_requests(sides[0], sides[1]);
    size_t left = SENTENCES;
    HP_EACH (change, changes) {
        if (left && hp_changed_tally(change) != HP_TALLY_COUNT && !hp_only_wraps(change->request)) {
            write_sentence(view, change, hp_changed_tally(change));
            left--;
        }
    }
    free(changes.at);
}

static void add_row(struct hp_table *table, const struct hp_profile *p,
                    const struct hp_request_change *change) {
    hp_weight delta = change->time[1] - change->time[0];
    int tally = hp_changed_tally(change);
    struct hp_phrase note = hp_phrase("%s", !change->count[0]   ? "new"
                                            : !change->count[1] ? "vanished"
                                                                : "");
    if (tally != HP_TALLY_COUNT)
        note =
            hp_phrase("%s to %s", hp_tally_amount(hp_tallies[tally], change->tallies[tally][0]).at,
                      hp_tally_in_words(hp_tallies[tally], change->tallies[tally][1]).at);
    hp_cells(table, hp_phrase("%s%s", delta > 0 ? "+" : "", hp_amount(p, delta).at).at,
             hp_amount(p, change->time[0]).at, hp_amount(p, change->time[1]).at,
             hp_fit(change->request->name, 200).at, note.at, NULL);
}

void hp_write_request_changes(const struct hp_view *view,
                              const struct hp_diagnosis *const sides[2]) {
    hp_request_changes changes = hp_compare_requests(sides[0], sides[1]);
    if (!changes.len)
        return;
    struct hp_table table = hp_table_new(view, "rrrnl");
    hp_cells(&table, "change", "before", "after", "request, time each", "", NULL);
    for (size_t i = 0; i < hp_rows_shown(view, changes.len, ROWS); i++)
        add_row(&table, sides[1]->profile, &changes.at[i]);
    hp_blank_line(view);
    hp_table_end(&table);
    free(changes.at);
}

static void write_pair(struct hp_json *j, const char *key, const double pair[2]) {
    hp_json_object(j, key);
    hp_json_number(j, "before", pair[0]);
    hp_json_number(j, "after", pair[1]);
    hp_json_object_end(j);
}

void hp_json_request_changes(struct hp_json *j, const struct hp_view *view,
                             const struct hp_diagnosis *const sides[2]) {
    const struct hp_profile *p = sides[1]->profile;
    hp_request_changes changes = hp_compare_requests(sides[0], sides[1]);
    if (!changes.len)
        return;
    hp_json_array(j, "requests");
    for (size_t i = 0; i < hp_rows_shown(view, changes.len, HP_REQUEST_JSON_ROWS); i++) {
        const struct hp_request_change *change = &changes.at[i];
        hp_json_object(j, NULL);
        hp_json_str(j, "name", change->request->name);
        hp_json_string(j, "kind", hp_request_kind_name(change->request->kind));
        hp_json_number(j, "before", hp_value(p, change->time[0]));
        hp_json_number(j, "after", hp_value(p, change->time[1]));
        hp_json_number(j, "delta", hp_value(p, change->time[1] - change->time[0]));
        write_pair(j, "count", change->count);
        for (int tally = HP_QUERIES; tally < HP_TALLY_COUNT; tally++)
            write_pair(j, hp_tallies[tally].name, change->tallies[tally]);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    free(changes.at);
}
