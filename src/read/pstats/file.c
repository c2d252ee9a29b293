/* fb 29 03 da 01 7e ...: a marshalled dictionary with no magic number (see walk.c). */
#include "read/pstats/file.h"

#include "base/parallel.h"
#include "model/identity.h"
#include "python/interpreter.h"
#include "python/stats.h"
#include "read/pstats/key.h"
#include "read/pstats/walk.h"

/* How far ahead table lookups are announced to the cache (make bench, the merge case). */
enum { LOOK_AHEAD = 8 };

/* The file does not name its producer, so what it measures is told from its figures. */
static struct hp_measure measure_of(const struct hp_stats_table *table) {
    bool counts_only = false, has_edges = false, has_callees = false, uncounted = false;
    HP_EACH (entry, table->entries) {
        counts_only |= isnan(entry->cumulative_seconds) != 0;
        has_edges |= entry->callers > 0;
        has_callees |= entry->cumulative_seconds > entry->own_seconds * 1.001;
        uncounted |= entry->counts[0] < 0; /* pyinstrument */
    }
    bool flat = table->sampled || counts_only || (!has_edges && has_callees);
    return (struct hp_measure){"seconds", NULL,
                               table->sampled || uncounted ? HP_SAMPLED : HP_TRACED,
                               flat ? HP_FLAT : HP_EDGES};
}

/* Rows and edges give the counts in opposite orders, and yappi differs again. */
static double count_of(const struct hp_stats_table *table, const struct hp_stats_entry *entry,
                       bool primitive) {
    double count = entry->counts[(entry->counts[0] < entry->counts[1]) != primitive];
    return table->sampled || count < 0 ? NAN : count;
}

/* Negative times come from `profile`'s bias or a clock that stepped back; they count as none. */
static hp_weight weight_of(double seconds) {
    return seconds < 0 ? 0 : hp_weight_of_seconds(seconds);
}

static struct hp_row *row_of(struct hp_profile *p, const struct hp_stats_table *table,
                             hp_function_id function, uint32_t key) {
    if (!table->sampled)
        return hp_function_row(p, function);
    struct hp_frame frame = {.function = function, .line = table->keys.at[key].line};
    return hp_add_row(p, hp_add_frame(p, frame), 0);
}

/* In a bulk merge nearly every key was in an earlier file, and one probe by its hash replaces
 * interning its parts. A wrong hit needs the same line and the same 64 bits. */
static uint64_t *hash_keys(const struct hp_stats_table *table) {
    enum { REMEMBERED = 1024 };
    /* The functions of a file share its name's bytes, so those are hashed about once. */
    struct {
        struct hp_str file;
        uint64_t hash;
    } files[REMEMBERED] = {0}, *known;
    uint64_t *hashes = hp_resize(NULL, table->keys.len, sizeof *hashes);
    for (size_t i = 0; i < table->keys.len; i++) {
        const struct hp_stats_key *key = &table->keys.at[i];
        known = &files[hp_mix((uintptr_t)key->file.at, HP_ODD_BITS) % REMEMBERED];
        if (known->file.at != key->file.at || known->file.len != key->file.len) {
            known->file = key->file;
            known->hash = hp_hash(key->file);
        }
        hashes[i] = hp_mix(known->hash + key->line, HP_ODD_BITS) ^ hp_hash(key->name);
    }
    return hashes;
}

static hp_function_id *add_functions(struct hp_profile *p, const struct hp_stats_table *table) {
    hp_function_id *functions = hp_new_ids(table->keys.len);
    uint64_t *hashes = hash_keys(table);
    for (size_t i = 0; i < table->keys.len; i++) {
        const struct hp_stats_key *key = &table->keys.at[i];
        if (i + LOOK_AHEAD < table->keys.len)
            hp_map_prefetch(&p->key_index, hashes[i + LOOK_AHEAD]);
        /* The sampler gives the executing line, which does not tell functions apart. */
        uint32_t line = table->sampled ? 0 : key->line;
        uint32_t *known = hp_map_at(&p->key_index, hashes[i]);
        if (*known == HP_NONE || p->functions.at[*known].key.line != line)
            *known = hp_pstats_function(p, key->file, line, key->name);
        functions[i] = *known;
        hp_note_function(p, *known);
    }
    free(hashes);
    return functions;
}

/* Finding every edge first lets the lookups overlap, where each would wait for memory in turn. */
static uint32_t *find_edges(struct hp_profile *p, const struct hp_stats_table *table,
                            const hp_function_id *functions) {
    uint64_t *pairs = hp_resize(NULL, table->entries.len, sizeof *pairs);
    size_t count = 0;
    for (size_t i = 0; i < table->entries.len;) {
        const struct hp_stats_entry *row = &table->entries.at[i++];
        for (size_t end = i + row->callers; i < end; i++)
            pairs[count++] = hp_pair(functions[table->entries.at[i].key], functions[row->key]);
    }
    uint32_t *edges = HP_NEW(uint32_t, count + LOOK_AHEAD);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            hp_map_prefetch(&p->edge_index, pairs[i + LOOK_AHEAD]);
        edges[i] = hp_edge_id(p, (uint32_t)(pairs[i] >> 32), (uint32_t)pairs[i]);
    }
    free(pairs);
    return edges;
}

static void add_table(struct hp_reading *in, const struct hp_stats_table *table) {
    struct hp_profile *p = hp_loaded_profile(in->loaded, measure_of(table));
    p->input_count++;
    hp_function_id *functions = add_functions(p, table);
    uint32_t *edges = find_edges(p, table, functions), *next_edge = edges;
    double negative_seconds = 0, seconds = 0;
    for (size_t i = 0; i < table->entries.len;) {
        const struct hp_stats_entry *entry = &table->entries.at[i++];
        struct hp_row *row = row_of(p, table, functions[entry->key], entry->key);
        row->self += weight_of(entry->own_seconds);
        row->total += weight_of(entry->cumulative_seconds);
        row->calls += count_of(table, entry, false);
        row->primitive_calls += count_of(table, entry, true);
        p->total += weight_of(entry->own_seconds);
        negative_seconds -= entry->own_seconds < 0 ? entry->own_seconds : 0;
        seconds += entry->own_seconds > 0 ? entry->own_seconds : 0;
        if (table->sampled)
            hp_count_samples(p, fmax(entry->counts[0], 0));
        for (size_t end = i + entry->callers; i < end; i++) {
            const struct hp_stats_entry *caller = &table->entries.at[i];
            __builtin_prefetch(&p->edges.at[next_edge[LOOK_AHEAD]]);
            struct hp_edge *edge = &p->edges.at[*next_edge++];
            edge->self += weight_of(caller->own_seconds);
            edge->total += weight_of(caller->cumulative_seconds);
            edge->calls += count_of(table, caller, false);
            edge->primitive_calls += count_of(table, caller, true);
        }
    }
    if (negative_seconds > seconds / 1000)
        hp_warn(&in->loaded->warnings, "inconsistent-times",
                "%s: %.3g s of its times are negative and count as zero; record again without a "
                "bias or a custom timer",
                in->path, negative_seconds);
    free(edges);
    free(functions);
}

/* Replaces the walker's table by the interpreter's, where that is wanted and possible. */
static bool load_with_python(struct hp_reading *in, const struct hp_marshal *m,
                             struct hp_stats_table *table, struct hp_error *err) {
    if (m->needs_native)
        return !in->only_python ||
               hp_fail(err, "the interpreter cannot load Python 2 strings or another version's "
                            "code object; use --loader native");
    struct hp_stats_table parsed = {0};
    if (!hp_python_load_stats((struct hp_str){m->in.start, hp_cursor_offset(&m->in)}, &parsed,
                              err)) {
        hp_stats_table_free(&parsed);
        return !in->only_python;
    }
    hp_stats_table_free(table);
    *table = parsed;
    in->loader = "python";
    return true;
}

struct walking {
    struct hp_marshal *marshal;
    struct hp_stats_table *table;
    bool ok;
};

static void start_or_walk(void *shared, unsigned index) {
    struct walking *w = shared;
    if (index == 0)
        hp_python_start();
    else
        w->ok = hp_walk_pstats(w->marshal, w->table);
}

/* The interpreter starts while the bytes are checked. Python 2 marks no object as shared, and its
 * files do not need it. */
static bool walk(const struct hp_reading *in, struct hp_marshal *m, struct hp_stats_table *table,
                 bool with_python) {
    if (!with_python || in->jobs < 2 || !hp_cursor_left(&m->in) ||
        !(*m->in.at & HP_MARSHAL_FLAG_REF))
        return hp_walk_pstats(m, table);
    struct walking w = {m, table, false};
    hp_parallel(2, start_or_walk, &w);
    return w.ok;
}

static bool read_bytes(struct hp_reading *in, struct hp_str bytes, bool with_python,
                       struct hp_error *err) {
    struct hp_marshal m = {.in = hp_cursor(bytes), .limits = in->limits, .err = err};
    struct hp_stats_table table = {0};
    bool ok = walk(in, &m, &table, with_python) &&
              (table.entries.len || hp_fail(err, "the profile is empty: nothing was recorded")) &&
              (!with_python || load_with_python(in, &m, &table, err));
    if (ok)
        add_table(in, &table);
    if (ok && hp_str_trim(hp_str_from(bytes, hp_cursor_offset(&m.in))).len)
        hp_warn(&in->loaded->warnings, "trailing-data",
                "%s: the profile ends at byte %zu and the rest was not read; if files were joined, "
                "give them separately",
                in->path, hp_cursor_offset(&m.in));
    hp_stats_table_free(&table);
    hp_marshal_free(&m);
    return ok;
}

bool hp_read_pstats_bytes(struct hp_reading *in, struct hp_str marshalled, struct hp_error *err) {
    return read_bytes(in, marshalled, false, err);
}

static enum hp_match probe(struct hp_str head) {
    if (!head.len || (head.at[0] & 0x7f) != '{')
        return HP_NO;
    if (head.len < 3)
        return head.at[0] != '{' || hp_str_is(head, "{0") ? HP_YES : HP_NO;
    int type = head.at[1] & 0x7f;
    return (type == '(' || type == ')') && (head.at[2] == 3 || head.at[2] == 1) ? HP_YES : HP_NO;
}

static bool read_input(struct hp_reading *in, struct hp_error *err) {
    struct hp_str bytes = hp_source_rest(in->source);
    return hp_source_ok(in->source, err) && read_bytes(in, bytes, in->prefer_python, err);
}

const struct hp_reader hp_pstats_reader = {"pstats", probe, read_input, .adds_in_place = true};
