#include "report/pickle/store.h"

#include "report/document.h"

enum { GROUP_ROWS = 10, KEY_ROWS = 10, WIDEST_KEY = 100, WIDEST_TYPE = 32 };

static struct hp_phrase size(uint64_t bytes) {
    return hp_bytes((double)bytes);
}

static struct hp_phrase share(const struct hp_store *store, uint64_t bytes) {
    return hp_percent(store->bytes ? (double)bytes / (double)store->bytes : 0);
}

static struct hp_phrase counted(uint64_t count, const char *noun) {
    return hp_phrase("%s %s%s", hp_count((double)count).at, noun, count == 1 ? "" : "s");
}

struct hp_phrase hp_key_in_brief(const char *key) {
    return hp_fit(hp_str(key ? key : ""), WIDEST_KEY);
}

static struct hp_phrase type_of(const struct hp_stored *value) {
    struct hp_phrase what = hp_fit(hp_str(value->what), WIDEST_TYPE);
    return value->is_pickle ? what : hp_phrase("(%s)", what.at);
}

char *hp_store_headline(const struct hp_store *store) {
    if (!store->values.len)
        return hp_format("It is empty.");
    const struct hp_key_group *group = store->groups.at;
    const struct hp_stored *largest = store->values.at;
    bool tells_apart = group->count < store->values.len || strcmp(group->pattern, "*") != 0;
    if (group->count > 1 && largest->key && tells_apart && largest->bytes < group->bytes / 2)
        return hp_format("%s of it (%s) is %s like %s, of %s each on average.",
                         share(store, group->bytes).at, size(group->bytes).at,
                         counted(group->count, "key").at, hp_key_in_brief(group->pattern).at,
                         size(group->bytes / group->count).at);
    return hp_format("%s of it (%s) is the largest %s%s (%s).", share(store, largest->bytes).at,
                     size(largest->bytes).at, largest->key ? "key, " : "value",
                     hp_key_in_brief(largest->key).at, largest->what);
}

static void write_facts(const struct hp_view *view, const char *path,
                        const struct hp_store *store) {
    uint64_t others = store->values.len - store->pickles;
    hp_buffer line = {0};
    hp_buffer_printf(&line, "%s: %s, %s%s, %s", path, store->kind,
                     store->is_cut ? "the first " : "", counted(store->values.len, "value").at,
                     size(store->bytes).at);
    if (strcmp(size(store->bytes).at, size(store->stored_bytes).at) != 0)
        hp_buffer_printf(&line, " unpacked (%s as stored)", size(store->stored_bytes).at);
    if (others)
        hp_buffer_printf(&line, "; %s (%s) %s", hp_count((double)others).at,
                         size(store->bytes - store->whole->bytes).at,
                         others == 1 ? "is not a pickle" : "are not pickles");
    hp_paragraph(view, HP_FAINT, "%s", line.at);
    free(line.at);
}

static void write_groups(const struct hp_view *view, const struct hp_store *store) {
    size_t shown = hp_rows_shown(view, store->groups.len, GROUP_ROWS);
    uint64_t bytes = store->bytes, count = store->values.len;
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "Keys by pattern");
    struct hp_table table = hp_table_new(view, "rrrrln");
    hp_cells(&table, "size", "share", "keys", "largest", "type", "pattern", NULL);
    for (const struct hp_key_group *group = store->groups.at; group < store->groups.at + shown;
         group++) {
        const struct hp_stored *largest = &store->values.at[group->largest];
        hp_cells(&table, size(group->bytes).at, share(store, group->bytes).at,
                 hp_count((double)group->count).at, size(largest->bytes).at, type_of(largest).at,
                 group->pattern, NULL);
        bytes -= group->bytes;
        count -= group->count;
    }
    if (count)
        hp_cells(&table, size(bytes).at, share(store, bytes).at, hp_count((double)count).at, "", "",
                 hp_phrase("(%s more)", hp_count((double)(store->groups.len - shown)).at).at, NULL);
    hp_table_end(&table);
}

static void write_largest(const struct hp_view *view, const struct hp_store *store) {
    size_t shown = hp_rows_shown(view, store->values.len, KEY_ROWS);
    uint64_t bytes = store->bytes;
    hp_blank_line(view);
    hp_paragraph(view, HP_HEADING, "Largest keys");
    struct hp_table table = hp_table_new(view, "rrln");
    hp_cells(&table, "size", "share", "type", "key", NULL);
    for (const struct hp_stored *value = store->values.at; value < store->values.at + shown;
         value++) {
        hp_cells(&table, size(value->bytes).at, share(store, value->bytes).at, type_of(value).at,
                 value->key ? value->key : "(no key)", NULL);
        bytes -= value->bytes;
    }
    if (shown < store->values.len)
        hp_cells(&table, size(bytes).at, share(store, bytes).at, "",
                 hp_phrase("(%s more)", hp_count((double)(store->values.len - shown)).at).at, NULL);
    hp_table_end(&table);
    if (store->pickles > 1 && store->values.at[0].key)
        hp_paragraph(view, HP_FAINT, "To look into one key or pattern, add --key KEY.");
}

void hp_write_keys(const struct hp_view *view, const char *path, const struct hp_store *store) {
    char *headline = hp_store_headline(store);
    write_facts(view, path, store);
    hp_paragraph(view, HP_STRONG, "%s", headline);
    free(headline);
    if (store->groups.len > 1 && store->groups.len < store->values.len)
        write_groups(view, store);
    if (store->values.len)
        write_largest(view, store);
}
