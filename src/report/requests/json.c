#include "report/requests/requests.h"

void hp_json_counted_site(struct hp_json *j, const char *key, const struct hp_counted_site *site,
                          const struct hp_counts *counts) {
    hp_json_object(j, key);
    hp_json_string(j, "operation", site->operation);
    hp_json_string(j, "name", site->name);
    hp_json_string(j, "file", site->file);
    hp_json_number(j, "line", site->line);
    hp_json_number(j, "calls", site->sum.calls);
    hp_json_number(j, "bytes", site->sum.bytes > 0 ? site->sum.bytes : NAN);
    hp_json_string(j, "payload",
                   site->kept ? hp_counts_text(counts, site->kept->saved_as).at : NULL);
    hp_json_object_end(j);
}

static void write_sites(struct hp_json *j, const struct hp_view *view,
                        const hp_counted_sites *sites, const struct hp_counts *counts) {
    size_t left = hp_rows_shown(view, sites->len, HP_REQUEST_JSON_ROWS);
    HP_EACH (site, *sites)
        if (site->name[0] && left) {
            hp_json_counted_site(j, NULL, site, counts);
            left--;
        }
}

static void write_request(struct hp_json *j, const struct hp_view *view, const struct hp_profile *p,
                          const struct hp_request *r) {
    hp_json_object(j, NULL);
    hp_json_str(j, "name", r->name);
    hp_json_string(j, "kind", hp_request_kind_name(r->kind));
    hp_json_number(j, "count", r->count);
    hp_json_number(j, "value", hp_value(p, hp_request_time(r)));
    hp_json_number(j, "share", hp_share(p, r->weight));
    for (enum hp_tally tally = HP_QUERIES; tally < HP_TALLY_COUNT; tally++)
        hp_json_number(j, hp_tally_name(tally),
                       isnan(r->count) ? NAN : hp_tally_of(&r->sites, tally));
    hp_json_array(j, "categories");
    HP_EACH (part, r->categories) {
        hp_json_object(j, NULL);
        hp_json_string(j, "name", part->category->name);
        hp_json_number(j, "share", fmin(part->weight / r->weight, 1));
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_array(j, "sites");
    write_sites(j, view, &r->sites, &p->counts);
    hp_json_array_end(j);
    hp_json_object_end(j);
}

void hp_json_requests(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d) {
    if (!d->requests.len)
        return;
    hp_json_number(j, "start_up", hp_value(d->profile, d->profile->start_up));
    hp_json_array(j, "requests");
    for (size_t i = 0; i < hp_rows_shown(view, d->requests.len, HP_REQUEST_JSON_ROWS); i++)
        write_request(j, view, d->profile, &d->requests.at[i]);
    hp_json_array_end(j);
}

void hp_json_counted_sites(struct hp_json *j, const struct hp_view *view,
                           const struct hp_analysis *analysis) {
    hp_json_array(j, "sites");
    HP_EACH (d, analysis->diagnoses)
        write_sites(j, view, &d->sites, &d->profile->counts);
    hp_json_array_end(j);
}
