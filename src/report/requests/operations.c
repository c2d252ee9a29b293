/* The text report's tables of lines: those with payloads, and those of the user's own operations.
 */
#include "analyze/requests/missed.h"
#include "report/document.h"
#include "report/requests/requests.h"

/* These keep the report to one screen. */
enum { PAYLOAD_ROWS = 3, OPERATION_ROWS = 5 };

/* Below this, a number is not worth its row. */
enum { LARGE_BYTES = 100000 };

static struct hp_phrase marked(bool at_least, struct hp_phrase number) {
    return hp_phrase("%s%s", at_least ? ">=" : "", number.at);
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

bool hp_may_lack_calls(const struct hp_diagnosis *d, const struct hp_request *request,
                       const char *operation) {
    return hp_may_lack(d, request, hp_calls_tally(hp_str(operation)), NULL) > 0;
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
        struct hp_traffic sum = site->sum;
        bool lacks = hp_may_lack_calls(d, NULL, site->operation);
        hp_cells(&table, marked(lacks || sum.unsized > 0, hp_bytes(sum.bytes)).at,
                 marked(lacks, hp_count(sum.calls)).at,
                 marked(sum.unsized > 0, hp_bytes(sum.bytes / sum.calls)).at, site->operation,
                 hp_counted_site_title(site).at, NULL);
        count--;
    }
    hp_table_end(&table);
    write_kept(view, d);
}

hp_operation_sums hp_own_operations(const struct hp_diagnosis *d) {
    hp_operation_sums sums = hp_sum_by_operation(&d->sites);
    size_t kept = 0;
    HP_EACH (each, sums)
        if (!hp_is_standard_operation(hp_str(each->operation)))
            sums.at[kept++] = *each;
    sums.len = kept;
    return sums;
}

static void add_operation(struct hp_table *table, const struct hp_diagnosis *d,
                          const struct hp_operation_sum *row) {
    const struct hp_counted_site *site = row->busiest;
    struct hp_phrase from = hp_phrase("%s", "");
    if (site)
        from = hp_phrase("%s from %s",
                         site->sum.calls < row->sum.calls ? hp_count(site->sum.calls).at : "all",
                         hp_counted_site_title(site).at);
    hp_cells(table, marked(hp_may_lack_calls(d, NULL, row->operation), hp_count(row->sum.calls)).at,
             row->operation, from.at, NULL);
}

void hp_write_own_operations(const struct hp_view *view, const struct hp_diagnosis *d) {
    hp_operation_sums sums = hp_own_operations(d);
    if (sums.len) {
        hp_blank_line(view);
        struct hp_table table = hp_table_new(view, "rln");
        hp_cells(&table, "calls", "operation", "your code", NULL);
        size_t shown = hp_rows_shown(view, sums.len, OPERATION_ROWS);
        for (size_t i = 0; i < shown; i++)
            add_operation(&table, d, &sums.at[i]);
        if (shown < sums.len)
            hp_cells(&table, "", hp_phrase("and %zu more", sums.len - shown).at, "", NULL);
        hp_table_end(&table);
    }
    free(sums.at);
}
