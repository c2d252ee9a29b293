/* Callgrind's format, from pyprof2calltree, yappi, pprofile, Valgrind and hotpickle's own export.
 *
 *   events: ns
 *   fl=(1) feed.py          a name is given once, and its number stands for it from then on
 *   fn=(1) refresh
 *   9 400000000             a position, and the function's own cost there
 *   cfl=(2) copy.py
 *   cfn=(2) deepcopy
 *   calls=50 128
 *   9 600000000             the total cost of those calls
 *
 * It gives no function's total, so those are worked out from the edges. */
#include "read/flame/title.h"
#include "read/label.h"
#include "read/paste.h"
#include "read/pstats/key.h"
#include "read/pstats/printed.h"
#include "read/symbol.h"

#define KEYS "fl|fi|fe|fn|ob|cfl|cfi|cfn|cob|calls|jump|jcnd|jfi|jfn"

enum table { FILES, FUNCTIONS, OBJECTS, TABLE_COUNT };

struct place {
    struct hp_str of[TABLE_COUNT];
};

struct reader {
    struct hp_reading *in;
    struct hp_interner strings;
    struct hp_map numbered[TABLE_COUNT];

    bool in_ticks, native, uncounted, untimed, estimated;
    size_t positions, column; /* the cost that is read follows this many words of each */
    struct hp_unit unit;
    hp_weight summary, listed;

    struct hp_profile *p; /* NULL until the events are known */
    struct hp_printed graph;
    struct hp_map first_lines; /* by function; pyprof2calltree gives its line only there */
    struct place caller, callee;
    struct hp_str inlined_file;
    hp_function_id function; /* of `caller`, once needed */
    double calls;            /* NAN unless the next cost is that of calls */
};

static bool resolve(struct reader *r, enum table table, struct hp_str text, struct hp_str *name,
                    struct hp_error *err) {
    struct hp_str rest = text;
    uint64_t number;
    if (!hp_str_skip(&rest, "(") || !hp_str_has(rest, ")") ||
        !hp_str_to_u64(hp_str_field(&rest, ')'), &number)) {
        *name = hp_keep(&r->strings, text);
        return true;
    }
    uint32_t *id = hp_map_at(&r->numbered[table], number);
    if (rest.len)
        *id = hp_intern(&r->strings, hp_str_trim(rest));
    if (*id == HP_NONE)
        return hp_fail(err, "%.*s stands for no name (truncated copy?)", HP_STR_ARG(text));
    *name = r->strings.strings.at[*id];
    return true;
}

/* yappi writes "name file:line", and pprofile "name:line", as pyprof2calltree does for namesakes.
 */
static uint32_t take_line_off(struct hp_str *name, struct hp_str file) {
    ptrdiff_t colon = hp_str_find_last(*name, ":");
    uint64_t line;
    if (colon < 1 || !hp_str_to_u64(hp_str_from(*name, (size_t)colon + 1), &line))
        return 0;
    name->len = (size_t)colon;
    if (name->len > file.len + 1 && name->at[name->len - file.len - 1] == ' ' &&
        hp_str_same(hp_str_from(*name, name->len - file.len), file))
        name->len -= file.len + 1;
    return (uint32_t)line;
}

static hp_frame_id frame_at(struct reader *r, struct place place) {
    struct hp_str name = place.of[FUNCTIONS], file = place.of[FILES];
    if (r->native) {
        /* Valgrind's f'2 is f within itself, and f'g is f when g calls it. */
        ptrdiff_t quote = hp_str_find(name, "'");
        if (quote > 0)
            name.len = (size_t)quote;
        return hp_symbol_frame(r->p, name, place.of[OBJECTS], false, false);
    }
    if (hp_str_is(file, "???") || !file.len || hp_glob("* (*:*)", name))
        return hp_label_frame(r->p, name);
    uint32_t line = take_line_off(&name, file);
    if (!r->in_ticks)
        return hp_defined_frame(r->p, name, file, line);
    return hp_add_frame(r->p,
                        (struct hp_frame){.function = hp_pstats_function(r->p, file, line, name)});
}

static hp_function_id function_at(struct reader *r, struct place place) {
    hp_frame_id frame = frame_at(r, place);
    while (r->graph.functions.len < r->p->functions.len)
        HP_PUSH(r->graph.functions, {.figures = {0, NAN, NAN, NAN}});
    return r->p->frames.at[frame].function;
}

static void add_calls(struct reader *r, hp_weight cost) {
    struct place callee = r->callee;
    if (!callee.of[FILES].at)
        callee.of[FILES] = r->inlined_file;
    if (!callee.of[OBJECTS].at)
        callee.of[OBJECTS] = r->caller.of[OBJECTS];
    struct hp_edge *edge = hp_add_edge(r->p, r->function, function_at(r, callee));
    edge->self = edge->primitive_calls = NAN;
    edge->total += r->untimed ? NAN : cost;
    edge->calls += r->uncounted ? NAN : r->calls;
    r->callee.of[FILES] = r->callee.of[OBJECTS] = (struct hp_str){0};
    r->calls = NAN;
}

static bool cost_in(const struct reader *r, struct hp_str costs, hp_weight *cost,
                    struct hp_error *err) {
    for (size_t i = 0; i < r->column; i++)
        hp_str_word(&costs);
    struct hp_str word = hp_str_word(&costs);
    double number = 0; /* zeros at the end may be left out */
    if (word.len && !hp_str_to_double(word, &number))
        return hp_fail(err, "a cost is not a number");
    *cost = hp_weight_in(r->unit, number);
    return hp_check_weight(*cost, err);
}

static bool take_cost(struct reader *r, struct hp_str line, struct hp_error *err) {
    hp_weight cost;
    struct hp_str position = {0};
    for (size_t i = 0; i < r->positions; i++)
        position = hp_str_word(&line);
    if (!r->p || !r->caller.of[FUNCTIONS].at || (!isnan(r->calls) && !r->callee.of[FUNCTIONS].at))
        return hp_fail(err, "a cost comes before `events:` or the name of its function");
    if (!cost_in(r, line, &cost, err))
        return false;
    if (r->function == HP_NONE) {
        r->function = function_at(r, r->caller);
        uint64_t number;
        if (hp_kind_of(r->p, r->function) == HP_PYTHON && hp_str_to_u64(position, &number))
            *hp_map_at(&r->first_lines, r->function) = (uint32_t)number;
    }
    if (!isnan(r->calls)) {
        add_calls(r, cost);
    } else if (hp_kind_of(r->p, r->function) != HP_GAP) {
        r->graph.functions.at[r->function].figures.self += cost;
        r->listed += cost;
    }
    return true;
}

static bool take_name(struct reader *r, struct hp_str key, struct hp_str text,
                      struct hp_error *err) {
    if (hp_str_is(key, "calls")) {
        uint64_t count = 0;
        bool ok = hp_str_to_u64(hp_str_word(&text), &count);
        r->calls = (double)count;
        return ok || hp_fail(err, "the number of calls is not a whole number");
    }
    if (hp_glob("jump|jcnd", key))
        return true;
    enum table table = hp_str_ends(key, "fn")   ? FUNCTIONS
                       : hp_str_ends(key, "ob") ? OBJECTS
                                                : FILES;
    struct hp_str name;
    if (!resolve(r, table, text, &name, err))
        return false;
    if (hp_glob("fl|fi|fe", key))
        r->inlined_file = name;
    if (hp_glob("fl|fn|ob", key)) {
        r->caller.of[table] = name;
        r->function = HP_NONE;
    } else if (key.at[0] == 'c') {
        r->callee.of[table] = name;
    }
    return true;
}

/* The first event that is a time, or else the first. yappi's ticks are microseconds. */
static bool take_events(struct reader *r, struct hp_str events, struct hp_error *err) {
    struct hp_str rest = events, name = hp_str_word(&rest);
    struct hp_unit unit = hp_unit_named(name);
    rest = events;
    r->column = 0;
    for (size_t i = 0; rest.len && strcmp(unit.name, "seconds") != 0; i++) {
        struct hp_str word = hp_str_word(&rest);
        struct hp_unit other = hp_unit_named(r->in_ticks ? hp_str("us") : word);
        if (strcmp(other.name, "seconds") == 0) {
            unit = other;
            r->column = i;
        }
    }
    if (strcmp(unit.name, "count") == 0 && name.len)
        unit.name = hp_keep(&r->strings, name).at;
    if (r->p && strcmp(unit.name, r->unit.name) != 0)
        return hp_fail(err, "this part counts other events than the first; give it separately");
    r->unit = unit;
    if (!r->p)
        r->p = hp_loaded_profile(r->in->loaded,
                                 (struct hp_measure){unit.name, NULL, HP_TRACED, HP_EDGES});
    return true;
}

static bool take_heading(struct reader *r, struct hp_str line, struct hp_error *err) {
    hp_weight cost = 0;
    if (hp_str_skip(&line, "events:"))
        return take_events(r, line, err);
    if (r->p && hp_str_skip(&line, "summary:") && !cost_in(r, line, &cost, err))
        return false;
    r->summary += cost;
    if (hp_str_skip(&line, "positions:"))
        for (r->positions = 0; hp_str_word(&line).len;)
            r->positions++;
    r->in_ticks |= hp_str_is(line, "creator: yappi");
    r->native |= hp_str_starts(line, "creator: callgrind");
    r->uncounted |= hp_str_starts(line, "desc: Calls: not recorded");
    r->untimed |= hp_str_starts(line, "desc: Inclusive costs: not recorded");
    r->estimated |= hp_str_is(line, "desc: Costs: estimated");
    return true;
}

static bool take_line(struct reader *r, struct hp_str line, struct hp_error *err) {
    struct hp_str text = line, key = hp_str_field(&text, '=');
    if (hp_is_digit(line.at[0]) || strchr("+-*", line.at[0]))
        return take_cost(r, line, err);
    if (key.len < line.len && hp_glob(KEYS, key))
        return take_name(r, key, hp_str_trim(text), err);
    if (hp_str_has(line, ":"))
        return take_heading(r, line, err);
    if (line.at[0] != '#')
        hp_skip_this_line(r->in);
    return true;
}

/* Returns how far recursion leaves some function's total open. */
static hp_weight add_rows(struct reader *r) {
    struct hp_profile *p = r->p;
    HP_EACH (edge, p->edges)
        HP_PUSH(r->graph.edges,
                {edge->caller,
                 edge->callee,
                 {0, edge->caller == edge->callee ? 0 : fmax(edge->total, 0), edge->calls, NAN}});
    hp_weight open = hp_printed_fill_rows(&r->graph);
    for (hp_function_id f = 0; f < r->graph.functions.len; f++) {
        struct hp_figures figures = r->graph.functions.at[f].figures;
        uint32_t line = hp_map_get(&r->first_lines, f);
        struct hp_frame frame = {.function = f, .line = line == HP_NONE ? 0 : line};
        struct hp_row *row = hp_add_row(p, hp_add_frame(p, frame), 0);
        row->self = figures.self;
        row->total = fmin(figures.total, p->total);
        row->calls = figures.calls;
        row->primitive_calls = NAN;
    }
    return open;
}

static void finish(struct reader *r) {
    struct hp_profile *p = r->p;
    p->total = fmax(r->summary, r->listed);
    bool partial = r->listed < p->total * 0.99;
    if (add_rows(r) > p->total / 100 || r->estimated)
        p->traits |= HP_ESTIMATED;
    if (partial)
        p->traits |= HP_PARTIAL;
    if (partial || r->untimed || !p->edges.len)
        p->measure.evidence = HP_FLAT;
    if (r->uncounted)
        p->measure.method = HP_SAMPLED;
}

static bool read_callgrind(struct hp_reading *in, struct hp_error *err) {
    struct hp_str none = hp_str("");
    struct reader r = {.in = in, .positions = 1, .function = HP_NONE, .calls = NAN};
    r.caller.of[FILES] = r.caller.of[OBJECTS] = r.inlined_file = none;
    hp_buffer room = {0};
    bool ok = hp_source_unpack(in->source, err);
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);)
        ok = take_line(&r, hp_str_trim(line), err) || hp_fail_at_line(in, err);
    if (ok && !isnan(r.calls))
        ok =
            hp_fail(err, "the last call has no cost (truncated copy?)") || hp_fail_at_line(in, err);
    if (ok && r.p)
        finish(&r);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        hp_map_free(&r.numbered[i]);
    hp_map_free(&r.first_lines);
    hp_printed_clear(&r.graph);
    hp_interner_free(&r.strings);
    free(room.at);
    return ok && hp_keep_measured(in, err);
}

static enum hp_match probe(struct hp_str head) {
    head = hp_after_fence(head);
    bool has_events = hp_str_starts(head, "events: ") || hp_str_has(head, "\nevents: ");
    return hp_str_starts(head, "# callgrind format") || (has_events && hp_str_has(head, "\nfn=")) ||
                   (has_events && hp_str_has(head, "\nfl="))
               ? HP_YES
               : HP_NO;
}

const struct hp_reader hp_callgrind_reader = {
    .name = "callgrind", .probe = probe, .read = read_callgrind};
