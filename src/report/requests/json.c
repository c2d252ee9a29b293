#include "analyze/requests/missed.h"
#include "report/requests/requests.h"

static void write_traffic(struct hp_json *j, struct hp_traffic sum, bool lacks_calls) {
    hp_json_number(j, "calls", sum.calls);
    hp_json_number(j, "bytes", sum.bytes > 0 ? sum.bytes : NAN);
    hp_json_array(j, "at_least");
    if (lacks_calls)
        hp_json_string(j, NULL, "calls");
    if (sum.bytes > 0 && (lacks_calls || sum.unsized > 0))
        hp_json_string(j, NULL, "bytes");
    hp_json_array_end(j);
}

void hp_json_counted_site(struct hp_json *j, const char *key, const struct hp_diagnosis *d,
                          const struct hp_request *request, const struct hp_counted_site *site) {
    hp_json_object(j, key);
    hp_json_string(j, "operation", site->operation);
    hp_json_string(j, "name", site->name);
    hp_json_string(j, "file", site->file);
    hp_json_number(j, "line", site->line);
    write_traffic(j, site->sum, hp_may_lack_calls(d, request, site->operation));
    hp_json_string(j, "payload",
                   site->kept ? hp_counts_text(&d->profile->counts, site->kept->saved_as).at
                              : NULL);
    hp_json_object_end(j);
}

/* In these two, `request` is NULL for the whole run. */
static void write_sites(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d,
                        const struct hp_request *request) {
    const hp_counted_sites *sites = request ? &request->sites : &d->sites;
    size_t left = hp_rows_shown(view, sites->len, HP_REQUEST_JSON_ROWS);
    HP_EACH (site, *sites)
        if (site->name[0] && left) {
            hp_json_counted_site(j, NULL, d, request, site);
            left--;
        }
}

static void write_operations(struct hp_json *j, const struct hp_view *view,
                             const struct hp_diagnosis *d, const struct hp_request *request) {
    hp_operation_sums sums = hp_sum_by_operation(request ? &request->sites : &d->sites);
    hp_json_array(j, "operations");
    for (size_t i = 0; i < hp_rows_shown(view, sums.len, HP_REQUEST_JSON_ROWS); i++) {
        const struct hp_operation_sum *row = &sums.at[i];
        hp_json_object(j, NULL);
        hp_json_string(j, "name", row->operation);
        hp_json_bool(j, "standard", hp_is_standard_operation(hp_str(row->operation)));
        write_traffic(j, row->sum, hp_may_lack_calls(d, request, row->operation));
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    free(sums.at);
}

static void write_lower_bounds(struct hp_json *j, const struct hp_diagnosis *d,
                               const struct hp_request *r) {
    hp_json_array(j, "at_least");
    if (hp_may_lack_requests(d))
        hp_json_string(j, NULL, "count");
    for (int i = 0; i < HP_TALLY_COUNT; i++)
        if (hp_may_lack(d, r, hp_tallies[i], NULL) > 0)
            hp_json_string(j, NULL, hp_tallies[i].name);
    hp_json_array_end(j);
}

static void write_request(struct hp_json *j, const struct hp_view *view,
                          const struct hp_diagnosis *d, const struct hp_request *r) {
    const struct hp_profile *p = d->profile;
    hp_json_object(j, NULL);
    hp_json_str(j, "name", r->name);
    hp_json_string(j, "kind", hp_request_kind_name(r->kind));
    hp_json_number(j, "count", r->count);
    hp_json_number(j, "value", hp_value(p, hp_request_time(r)));
    hp_json_number(j, "share", hp_share(p, r->weight));
    for (int i = 0; i < HP_TALLY_COUNT; i++)
        hp_json_number(j, hp_tallies[i].name,
                       isnan(r->count) ? NAN : hp_tally_of(&r->sites, hp_tallies[i]));
    write_lower_bounds(j, d, r);
    write_operations(j, view, d, r);
    hp_json_array(j, "categories");
    HP_EACH (part, r->categories) {
        hp_json_object(j, NULL);
        hp_json_string(j, "name", part->category->name);
        hp_json_number(j, "share", fmin(part->weight / r->weight, 1));
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_array(j, "sites");
    write_sites(j, view, d, r);
    hp_json_array_end(j);
    hp_json_object_end(j);
}

void hp_json_requests(struct hp_json *j, const struct hp_view *view, const struct hp_diagnosis *d) {
    if (d->sites.len)
        write_operations(j, view, d, NULL);
    if (!d->requests.len)
        return;
    hp_json_number(j, "start_up", hp_value(d->profile, d->profile->start_up));
    hp_json_array(j, "requests");
    for (size_t i = 0; i < hp_rows_shown(view, d->requests.len, HP_REQUEST_JSON_ROWS); i++)
        write_request(j, view, d, &d->requests.at[i]);
    hp_json_array_end(j);
}

void hp_json_counted_sites(struct hp_json *j, const struct hp_view *view,
                           const struct hp_analysis *analysis) {
    hp_json_array(j, "sites");
    HP_EACH (d, analysis->diagnoses)
        write_sites(j, view, d, NULL);
    hp_json_array_end(j);
}
