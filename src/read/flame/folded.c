/* Folded stacks: one stack a line, outermost frame first, then its weight.
 *
 *   main (app.py:9);deepcopy (copy.py:136) 31        FlameGraph, py-spy, pyflame
 *   cksum;main;cksum 19 35                           differential: before, then after
 *   # austin: 3.7.0
 *   P26048;T0:26048;app.py:main:9 2069               Austin, in microseconds */
#include "read/label.h"
#include "read/paste.h"

/* A longer list of bare names and numbers is more likely a table of counters than a profile. */
enum { FEW_LINES = 10 };

enum column { ONE_COUNT, TWO_COUNTS, AUSTIN_TIME, AUSTIN_MEMORY };

struct sample {
    struct hp_str stack;
    double weight;
};

struct step {
    size_t end; /* of the frame's label in its line */
    hp_node_id node;
};

struct folded {
    struct hp_reading *in;
    enum column column;
    struct hp_labels labels;

    /* Sorted or consecutive samples mostly repeat the outer frames of the line before. */
    hp_buffer previous;
    HP_VEC(struct step) steps;
};

static bool is_comment(struct hp_str line) {
    return hp_str_starts(line, "#") || hp_str_starts(line, "// ");
}

static bool to_weight(struct hp_str word, double *weight) {
    if (hp_str_to_double(word, weight))
        return true;
    /* These are read so that they can be refused. */
    *weight = hp_glob("nan|NaN|-nan", word) ? NAN : INFINITY;
    return hp_glob("nan|NaN|-nan|inf|-inf|Inf|Infinity", word);
}

/* Takes the last word off as a number. Austin's full mode writes "time,idle,memory". */
static bool drop_number(struct hp_str *line, bool of_austin, double *number) {
    size_t start = line->len;
    while (start && !hp_is_space(line->at[start - 1]))
        start--;
    struct hp_str word = hp_str_from(*line, start);
    if (!start || !to_weight(of_austin ? hp_str_field(&word, ',') : word, number))
        return false;
    *line = hp_str_trim(hp_str_head(*line, start));
    return true;
}

static bool is_austin_stack(struct hp_str line) {
    return line.len > 1 && line.at[0] == 'P' && hp_is_digit(line.at[1]) &&
           hp_str_field(&line, ';').len && hp_str_starts(line, "T");
}

/* Prose has a space after each semicolon. */
static bool has_separator(struct hp_str stack) {
    hp_str_field(&stack, ';');
    while (stack.len && stack.at[0] == ' ')
        hp_str_field(&stack, ';');
    return stack.len > 0;
}

static bool split_line(struct hp_str line, enum column column, struct sample *sample) {
    double before;
    if (!drop_number(&line, column >= AUSTIN_TIME, &sample->weight) ||
        (column == TWO_COUNTS && !drop_number(&line, false, &before)))
        return false;
    sample->stack = line;
    return has_separator(line) || !hp_str_has(line, " ") || hp_is_structured_label(line) ||
           hp_glob("[*]|[*] (*)", line) || (hp_str_has(line, "::") && !hp_str_has(line, ": "));
}

/* What a function can be called, and a word of prose or a setting is not: `main`, `run_job`. */
static bool is_function_name(struct hp_str word) {
    bool marked = hp_glob("main|<*>|python|python2*|python3*", word);
    for (size_t i = 0; i < word.len; i++) {
        char c = word.at[i];
        if (!hp_is_letter(c) && !(i && hp_is_digit(c)) && !strchr("_.:<>", c))
            return false;
        marked = marked || c == '_';
    }
    return marked && !hp_str_ends(word, ":");
}

/* What the first lines look like. */
struct survey {
    size_t lines, samples, sure, identifiers, with_two_counts;
    bool austin, memory;
};

static struct survey survey(struct hp_str head) {
    enum { ENOUGH_LINES = 200 };
    struct survey seen = {0};
    hp_buffer room = {0};
    bool cut = head.len >= HP_PROBE_BYTES;
    while (head.len && seen.lines < ENOUGH_LINES) {
        struct hp_str line = hp_clean_line(hp_str_field(&head, '\n'), &room);
        struct sample sample;
        seen.austin |= hp_str_starts(line, "# austin: ") || (!seen.lines && is_austin_stack(line));
        seen.memory |= hp_str_is(line, "# mode: memory");
        if (!line.len || is_comment(line) || hp_str_starts(line, "```"))
            continue;
        if (cut && !head.len) {
            /* One deep stack can fill the head. */
            seen.sure += !seen.lines && has_separator(line) && !hp_glob("{*|<?*|<!*", line);
            break;
        }
        seen.lines++;
        if (memchr(line.at, 0, line.len) ||
            !split_line(line, seen.austin ? AUSTIN_TIME : ONE_COUNT, &sample))
            continue;
        seen.samples++;
        seen.sure += has_separator(sample.stack) || hp_is_structured_label(sample.stack);
        seen.identifiers += is_function_name(sample.stack);
        seen.with_two_counts += split_line(line, TWO_COUNTS, &sample);
    }
    free(room.at);
    return seen;
}

static enum hp_match probe(struct hp_str head) {
    struct survey seen = survey(head);
    if (seen.sure && seen.samples && seen.samples * 2 >= seen.lines)
        return HP_YES;
    if (seen.identifiers && seen.samples == seen.lines && seen.lines <= FEW_LINES)
        return HP_MAYBE;
    return seen.austin || (seen.sure && seen.samples * 8 >= seen.lines) ? HP_MAYBE : HP_NO;
}

static enum column find_column(struct hp_source *source) {
    struct survey seen =
        survey(hp_str_head(hp_source_peek(source, HP_PROBE_BYTES), HP_PROBE_BYTES));
    if (seen.austin)
        return seen.memory ? AUSTIN_MEMORY : AUSTIN_TIME;
    return seen.samples && seen.with_two_counts == seen.samples ? TWO_COUNTS : ONE_COUNT;
}

/* Semicolons also occur in py-spy's quoted command lines and in Rust's `[u8; 4]`. */
static size_t label_length(struct hp_str rest) {
    if (hp_str_starts(rest, "process ")) {
        struct hp_str quoted = rest;
        if (hp_str_has(hp_str_field(&quoted, ';'), ":\"")) {
            ptrdiff_t end = hp_str_find(rest, "\";");
            return end < 0 ? rest.len : (size_t)end + 1;
        }
    }
    struct hp_str tail = rest, label = hp_str_field(&tail, ';');
    bool in_array = hp_str_starts(tail, " ") && hp_str_has(label, "[");
    while (in_array && hp_str_starts(tail, " "))
        label.len += 1 + hp_str_field(&tail, ';').len;
    return label.len;
}

static size_t common_length(struct hp_str a, struct hp_str b) {
    size_t len = 0, most = a.len < b.len ? a.len : b.len;
    while (len + 8 <= most && memcmp(a.at + len, b.at + len, 8) == 0)
        len += 8;
    while (len < most && a.at[len] == b.at[len])
        len++;
    return len;
}

static bool find_stack(struct folded *f, struct hp_str stack, hp_node_id *node,
                       struct hp_error *err) {
    size_t common = common_length(stack, hp_buffer_str(&f->previous));
    bool same = common == stack.len && common == f->previous.len;
    while (!same && f->steps.len && f->steps.at[f->steps.len - 1].end + 1 >= common)
        f->steps.len--;
    struct step step = f->steps.len ? f->steps.at[f->steps.len - 1] : (struct step){0, HP_ROOT};
    for (size_t start = f->steps.len ? step.end + 1 : 0; start < stack.len; start = step.end + 1) {
        struct hp_str rest = hp_str_from(stack, start);
        struct hp_str label = hp_str_head(rest, label_length(rest));
        step.end = start + label.len;
        if (!label.len)
            continue;
        if (!hp_within_limit(f->in->limits, HP_LIMIT_DEPTH, f->steps.len + 1, err))
            return false;
        step.node = hp_labels_push(&f->labels, step.node, label);
        HP_PUSH(f->steps, step);
    }
    if (!same) {
        f->previous.len = common;
        hp_buffer_add(&f->previous, hp_str_from(stack, common));
    }
    *node = step.node;
    return true;
}

static bool add_sample(struct folded *f, struct sample sample, struct hp_error *err) {
    struct hp_profile *p = f->labels.profile;
    hp_node_id node;
    /* Austin's memory mode writes what was freed as negative; the profile is what was allocated. */
    if (f->column == AUSTIN_MEMORY && sample.weight < 0)
        return true;
    if (!hp_check_weight(sample.weight, err) || !find_stack(f, sample.stack, &node, err))
        return hp_fail_at_line(f->in, err);
    hp_add_sample(p, node, f->column == AUSTIN_TIME ? rint(sample.weight * 1e3) : sample.weight);
    hp_count_samples(p, f->column >= AUSTIN_TIME ? 1 : sample.weight);
    return true;
}

static bool read_folded(struct hp_reading *in, struct hp_error *err) {
    static const char *const units[] = {"samples", "samples", "seconds", "bytes"};
    struct folded f = {.in = in, .column = find_column(in->source)};
    struct hp_measure measure = {units[f.column], NULL, HP_SAMPLED, HP_STACKS};
    f.labels.profile = hp_loaded_profile(in->loaded, measure);
    hp_buffer room = {0};
    bool ok = true;
    for (struct hp_str line; ok && hp_next_pasted_line(in, &room, &line);) {
        struct sample sample;
        if (is_comment(line))
            continue;
        if (split_line(line, f.column, &sample))
            ok = add_sample(&f, sample, err);
        else
            hp_skip_this_line(in);
    }
    if (ok && f.labels.profile->total == 0)
        ok = hp_fail_as_empty(in, "frames joined by semicolons, then a count", err);
    free(room.at);
    free(f.previous.at);
    free(f.steps.at);
    hp_labels_free(&f.labels);
    return ok;
}

const struct hp_reader hp_folded_reader = {.name = "folded", .probe = probe, .read = read_folded};
