#include "analyze/requests/sites.h"

#include "base/sort.h"

void hp_add_to_sites(hp_counted_sites *sites, const struct hp_counts *counts,
                     const struct hp_calls *row) {
    if (row->sum.calls <= 0)
        return;
    struct hp_counted_site site = {hp_counts_text(counts, row->key.operation).at,
                                   hp_counts_text(counts, row->key.name).at,
                                   hp_counts_text(counts, row->key.file).at, .line = row->key.line};
    const struct hp_counted_site *last = sites->len ? &sites->at[sites->len - 1] : NULL;
    if (!last || last->operation != site.operation || last->name != site.name ||
        last->file != site.file || last->line != site.line) {
        HP_EACH (kept, counts->kept)
            if (kept->key.operation == row->key.operation && kept->key.line == site.line &&
                kept->key.file == row->key.file && kept->key.name == row->key.name)
                site.kept = kept;
        HP_PUSH(*sites, site);
    }
    hp_add_traffic(&sites->at[sites->len - 1].sum, row->sum);
}

static int by_traffic(const void *left, const void *right) {
    const struct hp_counted_site *a = left, *b = right;
    int order = HP_ORDER(b->sum.bytes, a->sum.bytes);
    order = order ? order : HP_ORDER(b->sum.calls, a->sum.calls);
    order = order ? order : strcmp(a->operation, b->operation);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : HP_ORDER(a->line, b->line);
    return order ? order : strcmp(a->name, b->name);
}

void hp_sort_sites(hp_counted_sites *sites) {
    HP_SORT(*sites, by_traffic);
}

hp_counted_sites hp_find_counted_sites(const struct hp_profile *p) {
    hp_counted_sites sites = {0};
    HP_EACH (row, p->counts.calls)
        hp_add_to_sites(&sites, &p->counts, row);
    hp_sort_sites(&sites);
    return sites;
}

const struct hp_counted_site *hp_largest_kept(const hp_counted_sites *sites) {
    const struct hp_counted_site *best = NULL;
    HP_EACH (site, *sites)
        if (site->kept && site->name[0] && (!best || site->kept->bytes > best->kept->bytes))
            best = site;
    return best;
}

static int by_calls(const void *left, const void *right) {
    const struct hp_operation_sum *a = left, *b = right;
    int order = HP_ORDER(b->sum.calls, a->sum.calls);
    return order ? order : strcmp(a->operation, b->operation);
}

hp_operation_sums hp_sum_by_operation(const hp_counted_sites *sites) {
    hp_operation_sums sums = {0};
    struct hp_interner names = {0};
    HP_EACH (site, *sites) {
        uint32_t id = hp_intern(&names, hp_str(site->operation));
        if (id >= sums.len)
            HP_PUSH(sums, {.operation = site->operation});
        struct hp_operation_sum *row = &sums.at[id];
        hp_add_traffic(&row->sum, site->sum);
        if (site->name[0] && (!row->busiest || site->sum.calls > row->busiest->sum.calls))
            row->busiest = site;
    }
    hp_interner_free(&names);
    HP_SORT(sums, by_calls);
    return sums;
}

#define NAME(text)                                                                                 \
    { text, sizeof(text) - 1 }

const struct hp_tally hp_tallies[HP_TALLY_COUNT] = {
    {"queries", {NAME("query")}, false},
    {"copies", {NAME("deepcopy")}, false},
    {"bytes", {NAME("pickle"), NAME("unpickle")}, true},
};

double hp_tally_at(const struct hp_counted_site *site, struct hp_tally tally) {
    if (!hp_tally_has(tally, hp_str(site->operation)))
        return 0;
    return tally.in_bytes ? site->sum.bytes : site->sum.calls;
}

double hp_tally_of(const hp_counted_sites *sites, struct hp_tally tally) {
    double sum = 0;
    HP_EACH (site, *sites)
        sum += hp_tally_at(site, tally);
    return sum;
}

/* Edits move lines, so a site goes by its function. */
static double mean_of_function(struct hp_averaged_sites run, const char *name,
                               struct hp_tally tally) {
    double sum = 0;
    if (!run.sites)
        return 0;
    HP_EACH (site, *run.sites)
        sum += strcmp(site->name, name) == 0 ? hp_tally_at(site, tally) : 0;
    return sum / run.count;
}

const struct hp_counted_site *hp_grown_site(struct hp_averaged_sites before,
                                            struct hp_averaged_sites after, struct hp_tally tally) {
    const struct hp_counted_site *best = NULL;
    double most = 0;
    HP_EACH (site, *after.sites) {
        if (!site->name[0] || hp_tally_at(site, tally) <= 0)
            continue;
        double gained = mean_of_function(after, site->name, tally) -
                        mean_of_function(before, site->name, tally);
        if (gained > most) {
            most = gained;
            best = site;
        }
    }
    return best;
}
