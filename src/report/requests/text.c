#include "analyze/requests/missed.h"
#include "model/path.h"
#include "report/document.h"
#include "report/requests/requests.h"

/* These keep the report to one screen. */
enum { SENTENCES = 3, TABLE_ROWS = 5, OWN_COLUMNS = 2 };

/* Below these, a number is not worth its words. */
enum { MANY_QUERIES = 10, ENOUGH_SAMPLES = 10, LARGE_PAYLOAD = 10000 };
static const double LARGE_SHARE = 0.05, LARGE_PART = 0.25;

struct hp_phrase hp_tally_amount(struct hp_tally tally, double amount) {
    if (tally.in_bytes)
        return hp_bytes(rint(amount));
    return fabs(amount) < 10 && amount != rint(amount) ? hp_phrase("%.1f", amount)
                                                       : hp_count(rint(amount));
}

struct hp_phrase hp_tally_in_words(struct hp_tally tally, double amount) {
    static const char *const words[HP_TALLY_COUNT][2] = {
        {"queries", "query"}, {"copies", "copy"}, {"pickled or unpickled", "pickled or unpickled"}};
    struct hp_phrase number = hp_tally_amount(tally, amount);
    for (int i = 0; i < HP_TALLY_COUNT; i++)
        if (strcmp(tally.name, hp_tallies[i].name) == 0)
            return hp_phrase("%s %s", number.at, words[i][amount == 1]);
    return hp_phrase("%s %.*s call%s", number.at, HP_STR_ARG(tally.operations[0]),
                     amount == 1 ? "" : "s");
}

static double mean_of(const struct hp_request *r, struct hp_tally tally) {
    return r->count > 0 ? hp_tally_of(&r->sites, tally) / r->count : NAN;
}

static const char *at_least(const struct hp_diagnosis *d, const struct hp_request *r,
                            struct hp_tally tally) {
    return hp_may_lack(d, r, tally, NULL) > 0 ? "at least " : "";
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

static struct hp_phrase queries_in_words(const struct hp_diagnosis *d, const struct hp_request *r) {
    struct hp_tally queries = hp_tallies[HP_QUERIES];
    const struct hp_counted_site *site = busiest_site(r, "query");
    double all = mean_of(r, queries), there = site ? site->sum.calls / r->count : 0;
    struct hp_phrase words = hp_phrase("%s%s %s", at_least(d, r, queries),
                                       hp_tally_in_words(queries, all).at, unit_of(r));
    if (!site || there < all * LARGE_PART)
        return words;
    if (there >= all * 0.95)
        return hp_phrase("%s, from %s", words.at, hp_counted_site_title(site).at);
    return hp_phrase("%s, %s of them from %s", words.at, hp_tally_amount(queries, there).at,
                     hp_counted_site_title(site).at);
}

static struct hp_phrase origin_title(const struct hp_profile *p, hp_frame_id origin) {
    return hp_title(p, p->frames.at[origin].function, p->frames.at[origin].line);
}

static struct hp_phrase time_in_words(const struct hp_diagnosis *d, const struct hp_request *r) {
    const struct hp_profile *p = d->profile;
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
    struct hp_tally bytes = {"bytes", {hp_str(part->category->name)}, .in_bytes = true};
    if (hp_tally_has(hp_tallies[HP_PICKLED_BYTES], bytes.operations[0]) &&
        mean_of(r, bytes) >= LARGE_PAYLOAD)
        words = hp_phrase("%s (%s%s %s)", words.at, at_least(d, r, bytes),
                          hp_bytes(mean_of(r, bytes)).at, unit_of(r));
    return part->origin_weight < part->weight / 2
               ? words
               : hp_phrase("%s, from %s", words.at, origin_title(p, part->origin).at);
}

static void write_sentence(const struct hp_view *view, const struct hp_diagnosis *d,
                           const struct hp_request *r, bool leads) {
    bool queries = mean_of(r, hp_tallies[HP_QUERIES]) >= MANY_QUERIES;
    struct hp_phrase why = queries ? queries_in_words(d, r) : time_in_words(d, r);
    if (leads || why.at[0])
        hp_paragraph(view, leads ? HP_STRONG : HP_PLAIN, "%s takes %.0f%%%s%s.",
                     hp_fit(r->name, 100).at, 100 * hp_share(d->profile, r->weight),
                     why.at[0] ? ": " : "", why.at);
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

/* Queries, and the user's own operations. */
struct columns {
    struct hp_tally at[1 + OWN_COLUMNS];
    size_t len;
};

static void add_column(struct columns *columns, const struct hp_diagnosis *d,
                       struct hp_tally tally) {
    bool any = false;
    HP_EACH (r, d->requests)
        any = any || mean_of(r, tally) > 0;
    if (any)
        columns->at[columns->len++] = tally;
}

static struct columns columns_of(const struct hp_diagnosis *d) {
    struct columns columns = {.len = 0};
    add_column(&columns, d, hp_tallies[HP_QUERIES]);
    hp_operation_sums own = hp_own_operations(d);
    for (size_t i = 0; i < own.len && columns.len < HP_COUNT(columns.at); i++)
        add_column(&columns, d, hp_calls_tally(hp_str(own.at[i].operation)));
    free(own.at);
    return columns;
}

static void add_row(struct hp_table *table, const struct hp_diagnosis *d,
                    const struct columns *columns, const struct hp_request *r) {
    hp_cells(table, hp_percent(hp_share(d->profile, r->weight)).at,
             hp_phrase("%s%s", hp_may_lack_requests(d) ? ">=" : "", hp_count(r->count).at).at,
             r->count > 0 ? hp_amount(d->profile, r->lasted / r->count).at : "-", NULL);
    for (const struct hp_tally *t = columns->at; t < columns->at + columns->len; t++)
        hp_cell(table,
                hp_phrase("%s%s", r->count > 0 && hp_may_lack(d, r, *t, NULL) > 0 ? ">=" : "",
                          hp_tally_amount(*t, mean_of(r, *t)).at)
                    .at);
    hp_cell(table, hp_fit(r->name, 200).at);
}

static void write_table(const struct hp_view *view, const struct hp_diagnosis *d) {
    struct columns columns = columns_of(d);
    char layout[HP_MAX_COLUMNS] = {0};
    size_t figures = 3 + columns.len;
    memset(layout, 'r', figures);
    layout[figures] = 'n';
    struct hp_table table = hp_table_new(view, layout);
    hp_cells(&table, "share", "count", "time each", NULL);
    for (const struct hp_tally *t = columns.at; t < columns.at + columns.len; t++)
        hp_cell(&table, hp_tally_has(*t, hp_str("query"))
                            ? "queries each"
                            : hp_phrase("%s each", hp_fit(t->operations[0], 20).at).at);
    hp_cell(&table, "request");
    size_t shown = hp_rows_shown(view, d->requests.len, TABLE_ROWS);
    for (const struct hp_request *r = d->requests.at; r < d->requests.at + shown; r++)
        add_row(&table, d, &columns, r);
    if (shown < d->requests.len) {
        for (size_t i = 0; i < figures; i++)
            hp_cell(&table, "");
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
            write_sentence(view, d, r, !said++);
    hp_blank_line(view);
    (p->traits & HP_HAS_COUNTS ? write_table : write_shares)(view, d);
    if (p->start_up > 0)
        hp_paragraph(view, HP_FAINT, "Start-up took %s and is left out; --request %s shows it.",
                     hp_amount(p, p->start_up).at, HP_START_UP_LABEL);
    hp_blank_line(view);
}
