#include "model/path.h"
#include "report/document.h"
#include "report/requests/requests.h"

/* These keep the report to one screen. */
enum { SENTENCES = 3, TABLE_ROWS = 5, PAYLOAD_ROWS = 3 };

/* Below these, a number is not worth its words. */
enum { MANY_QUERIES = 10, ENOUGH_SAMPLES = 10, LARGE_BYTES = 100000, LARGE_PAYLOAD = 10000 };
static const double LARGE_SHARE = 0.05, LARGE_PART = 0.25;

struct hp_phrase hp_tally_amount(enum hp_tally tally, double amount) {
    if (tally == HP_PICKLED_BYTES)
        return hp_bytes(rint(amount));
    return fabs(amount) < 10 && amount != rint(amount) ? hp_phrase("%.1f", amount)
                                                       : hp_count(rint(amount));
}

struct hp_phrase hp_tally_in_words(enum hp_tally tally, double amount) {
    static const char *const words[][2] = {
        {"queries", "query"}, {"copies", "copy"}, {"pickled", "pickled"}};
    return hp_phrase("%s %s", hp_tally_amount(tally, amount).at, words[tally][amount == 1]);
}

static double queries_each(const struct hp_request *r) {
    return r->count > 0 ? hp_tally_of(&r->sites, HP_QUERIES) / r->count : NAN;
}

static double bytes_each(const struct hp_request *r, const char *operation) {
    double sum = 0;
    HP_EACH (site, r->sites)
        sum += strcmp(site->operation, operation) == 0 ? hp_tally_at(site, HP_PICKLED_BYTES) : 0;
    return r->count > 0 ? sum / r->count : NAN;
}

struct hp_phrase hp_counted_site_title(const struct hp_counted_site *site) {
    return hp_phrase("%s (%s:%u)", hp_fit(hp_str(site->name), 60).at,
                     hp_fit(hp_path_base(hp_str(site->file)), 60).at, site->line);
}

static const struct hp_counted_site *busiest_site(const struct hp_request *r,
                                                  const char *operation) {
    HP_EACH (site, r->sites)
        if (strcmp(site->operation, operation) == 0 && site->name[0])
            return site;
    return NULL;
}

static const char *unit_of(const struct hp_request *r) {
    return r->kind == HP_TASK ? "a task" : r->kind == HP_ROUTE ? "a request" : "a run";
}

static struct hp_phrase queries_in_words(const struct hp_request *r) {
    const struct hp_counted_site *site = busiest_site(r, "query");
    double all = queries_each(r), there = site ? site->sum.calls / r->count : 0;
    struct hp_phrase words = hp_phrase("%s %s", hp_tally_in_words(HP_QUERIES, all).at, unit_of(r));
    if (!site || there < all * LARGE_PART)
        return words;
    if (there >= all * 0.95)
        return hp_phrase("%s, from %s", words.at, hp_counted_site_title(site).at);
    return hp_phrase("%s, %s of them from %s", words.at, hp_tally_amount(HP_QUERIES, there).at,
                     hp_counted_site_title(site).at);
}

static struct hp_phrase origin_title(const struct hp_profile *p, hp_frame_id origin) {
    return hp_title(p, p->frames.at[origin].function, p->frames.at[origin].line);
}

static struct hp_phrase time_in_words(const struct hp_profile *p, const struct hp_request *r) {
    const struct hp_request_part *part = r->categories.len ? &r->categories.at[0] : &r->other;
    part = r->other.origin_weight > part->weight ? &r->other : part;
    if (!(r->weight / p->total * p->samples >= ENOUGH_SAMPLES))
        return hp_phrase("%s", "");
    if (!part->category)
        return part->origin_weight < r->weight * LARGE_PART
                   ? hp_phrase("%s", "")
                   : hp_phrase("%.0f%% of that is in %s", 100 * part->origin_weight / r->weight,
                               origin_title(p, part->origin).at);
    if (part->weight < r->weight * LARGE_PART)
        return hp_phrase("%s", "");
    struct hp_phrase words =
        hp_phrase("%.0f%% of that is %s", 100 * part->weight / r->weight, part->category->name);
    const char *operation = part->category->name;
    if (bytes_each(r, operation) >= LARGE_PAYLOAD)
        words =
            hp_phrase("%s (%s %s)", words.at, hp_bytes(bytes_each(r, operation)).at, unit_of(r));
    return part->origin_weight < part->weight / 2
               ? words
               : hp_phrase("%s, from %s", words.at, origin_title(p, part->origin).at);
}

static void write_sentence(const struct hp_view *view, const struct hp_profile *p,
                           const struct hp_request *r, bool leads) {
    bool queries = queries_each(r) >= MANY_QUERIES;
    struct hp_phrase why = queries ? queries_in_words(r) : time_in_words(p, r);
    if (leads || why.at[0])
        hp_paragraph(view, leads ? HP_STRONG : HP_PLAIN, "%s takes %.0f%%%s%s.",
                     hp_fit(r->name, 100).at, 100 * hp_share(p, r->weight), why.at[0] ? ": " : "",
                     why.at);
}

static void write_shares(const struct hp_view *view, const struct hp_diagnosis *d) {
    struct hp_table table = hp_table_new(view, "rn");
    hp_cells(&table, "share", "request", NULL);
    size_t shown = hp_rows_shown(view, d->requests.len, TABLE_ROWS);
    for (const struct hp_request *r = d->requests.at; r < d->requests.at + shown; r++)
        hp_cells(&table, hp_percent(hp_share(d->profile, r->weight)).at, hp_fit(r->name, 200).at,
                 NULL);
    if (shown < d->requests.len)
        hp_cells(&table, "",
                 hp_phrase("and %s more", hp_count((double)(d->requests.len - shown)).at).at, NULL);
    hp_table_end(&table);
}

static void write_table(const struct hp_view *view, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    bool queries = false;
    HP_EACH (r, d->requests)
        queries = queries || queries_each(r) > 0;
    struct hp_table table = hp_table_new(view, queries ? "rrrrn" : "rrrn");
    hp_cells(&table, "share", "count", "time each", queries ? "queries each" : NULL, NULL);
    hp_cell(&table, "request");
    size_t shown = hp_rows_shown(view, d->requests.len, TABLE_ROWS);
    for (const struct hp_request *r = d->requests.at; r < d->requests.at + shown; r++) {
        hp_cells(&table, hp_percent(hp_share(p, r->weight)).at, hp_count(r->count).at,
                 r->count > 0 ? hp_amount(p, r->lasted / r->count).at : "-",
                 queries ? hp_tally_amount(HP_QUERIES, queries_each(r)).at : NULL, NULL);
        hp_cell(&table, hp_fit(r->name, 200).at);
    }
    if (shown < d->requests.len) {
        hp_cells(&table, "", "", "", queries ? "" : NULL, NULL);
        hp_cell(&table,
                hp_phrase("and %s more", hp_count((double)(d->requests.len - shown)).at).at);
    }
    hp_table_end(&table);
}

void hp_write_requests(const struct hp_view *view, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    if (!d->requests.len)
        return;
    size_t said = 0;
    HP_EACH (r, d->requests)
        if (said < SENTENCES && !hp_only_wraps(r) &&
            (!said || hp_share(p, r->weight) >= LARGE_SHARE))
            write_sentence(view, p, r, !said++);
    hp_blank_line(view);
    (p->traits & HP_HAS_COUNTS ? write_table : write_shares)(view, d);
    if (p->start_up > 0)
        hp_paragraph(view, HP_FAINT, "Start-up took %s and is left out; --request %s shows it.",
                     hp_amount(p, p->start_up).at, HP_START_UP_LABEL);
    hp_blank_line(view);
}

static bool is_payload(const struct hp_view *view, const struct hp_counted_site *site) {
    return site->name[0] && site->sum.bytes > 0 &&
           (site->kept || site->sum.bytes >= LARGE_BYTES || view->limit == 0);
}

static void write_kept(const struct hp_view *view, const struct hp_diagnosis *d) {
    const struct hp_counted_site *site = hp_largest_kept(&d->sites);
    if (!site)
        return;
    hp_paragraph(view, HP_PLAIN, "The largest payload has %s, from %s. It is saved in %s",
                 hp_bytes(site->kept->bytes).at, hp_counted_site_title(site).at,
                 hp_counts_text(&d->profile->counts, site->kept->saved_as).at);
}

void hp_write_payloads(const struct hp_view *view, const struct hp_diagnosis *d) {
    size_t count = 0;
    HP_EACH (site, d->sites)
        count += is_payload(view, site);
    if (!count)
        return;
    hp_blank_line(view);
    struct hp_table table = hp_table_new(view, "rrrln");
    hp_cells(&table, "bytes", "calls", "each", "payload", "your code", NULL);
    count = hp_rows_shown(view, count, PAYLOAD_ROWS);
    for (const struct hp_counted_site *site = d->sites.at; count; site++) {
        if (!is_payload(view, site))
            continue;
        hp_cells(&table, hp_bytes(site->sum.bytes).at, hp_count(site->sum.calls).at,
                 hp_bytes(site->sum.bytes / site->sum.calls).at, site->operation,
                 hp_counted_site_title(site).at, NULL);
        count--;
    }
    hp_table_end(&table);
    write_kept(view, d);
}
