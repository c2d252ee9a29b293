#include "read/perf/tally.h"

#include "read/perf/event.h"
#include "read/perf/line.h"
#include "read/symbol.h"

/* Together these bound a thread's memory. `make bench` (bench_perf_script.py) shows their effect.
 */
enum { LINE_CACHE_BYTES = 6 << 20, SAMPLE_BYTES = 2 << 20, BYTES_PER_ENTRY = 64 };

/* A frame, by ids in `names`. Its address and offset are gone, so equal stacks are equal bytes. */
struct step {
    uint32_t symbol; /* HP_NONE for a line that could not be read */
    uint32_t object : 30, kernel : 1, inlined : 1;
};

/* A sample's key is this, then its steps from the leaf outwards. */
struct heading {
    uint32_t event, command;
    uint32_t has_period, has_chain;
};

enum { HEADING_STEPS = sizeof(struct heading) / sizeof(struct step) };

struct known_line {
    struct step step;
    uint64_t address;
    uint32_t next; /* the line that last followed it */
    enum hp_perf_line_kind kind;
};

struct count {
    hp_weight weight;
    uint64_t samples, first_offset;
};

struct hp_perf_tally {
    struct hp_perf_layout layout;
    const struct hp_limits *limits;

    struct hp_interner names, lines, keys;
    HP_VEC(struct known_line) known; /* by id in `lines` */
    HP_VEC(struct count) counts;     /* by id in `keys` */
    size_t line_bytes, key_bytes;

    /* The open sample. */
    bool open, has_inlined;
    struct heading heading;
    hp_weight weight;
    uint64_t offset;
    HP_VEC(struct step) steps; /* the first HEADING_STEPS are room for the heading */
    HP_VEC(uint64_t) addresses;
};

/* The empty name has id 0. */
static uint32_t name_id(struct hp_perf_tally *t, struct hp_str name) {
    if (!t->names.strings.len)
        hp_intern(&t->names, hp_str(""));
    return name.len ? hp_intern(&t->names, name) : 0;
}

struct hp_perf_tally *hp_perf_tally_new(struct hp_perf_layout layout,
                                        const struct hp_limits *limits) {
    struct hp_perf_tally *t = HP_NEW(struct hp_perf_tally, 1);
    t->layout = layout;
    t->limits = limits;
    HP_RESERVE(t->steps, HEADING_STEPS);
    HP_RESERVE(t->addresses, HEADING_STEPS);
    return t;
}

void hp_perf_tally_free(struct hp_perf_tally *t) {
    hp_interner_free(&t->names);
    hp_interner_free(&t->lines);
    hp_interner_free(&t->keys);
    free(t->known.at);
    free(t->counts.at);
    free(t->steps.at);
    free(t->addresses.at);
    free(t);
}

bool hp_perf_tally_is_full(const struct hp_perf_tally *t) {
    return t->key_bytes > SAMPLE_BYTES || t->line_bytes > LINE_CACHE_BYTES;
}

/* The top page holds markers such as -1, which ends a DWARF stack, and no code. */
static bool is_kernel_address(uint64_t address) {
    return address >> 48 == 0xffff && address < UINT64_MAX - 0xfff;
}

static uint32_t remember(struct hp_perf_tally *t, struct hp_str text, enum hp_perf_line_kind kind,
                         const struct hp_perf_frame *frame) {
    struct step step = {.inlined = frame->inlined};
    if (kind == HP_PERF_FRAME) {
        char address[2 + 16] = "0x";
        memcpy(address + 2, frame->digits.at, frame->digits.len);
        step.symbol = name_id(
            t, frame->symbol.len ? frame->symbol : (struct hp_str){address, 2 + frame->digits.len});
        step.object = name_id(t, frame->object);
        step.kernel = is_kernel_address(frame->address);
    }
    uint32_t id = hp_intern(&t->lines, text);
    if (id == t->known.len) {
        HP_PUSH(t->known, {step, frame->address, id, kind});
        t->line_bytes += text.len + BYTES_PER_ENTRY;
    }
    return id;
}

/* Frames inlined into one another share an address, and the last of them is the real function.
 * perf marks that one as inlined too when its symbol has a suffix. */
static void settle_inlined(struct hp_perf_tally *t) {
    struct step *steps = t->steps.at;
    for (size_t i = t->steps.len; i-- > HEADING_STEPS;) {
        if (!steps[i].inlined)
            continue;
        steps[i].inlined = i + 1 < t->steps.len && t->addresses.at[i] == t->addresses.at[i + 1];
        if (steps[i].inlined)
            steps[i].object = steps[i + 1].object;
    }
}

static void close_sample(struct hp_perf_tally *t) {
    if (!t->open)
        return;
    if (t->has_inlined)
        settle_inlined(t);
    memcpy(t->steps.at, &t->heading, sizeof t->heading);
    struct hp_str key = {(const char *)t->steps.at, t->steps.len * sizeof(struct step)};
    uint32_t id = hp_intern(&t->keys, key);
    if (id == t->counts.len) {
        HP_PUSH(t->counts, {.first_offset = t->offset});
        t->key_bytes += key.len + BYTES_PER_ENTRY;
    }
    t->counts.at[id].weight += t->weight;
    t->counts.at[id].samples++;
    t->open = false;
}

static inline void push_step(struct hp_perf_tally *t, struct step step, uint64_t address) {
    HP_PUSH(t->steps, step);
    HP_PUSH(t->addresses, address);
    t->has_inlined |= step.inlined;
}

static void open_sample(struct hp_perf_tally *t, const struct hp_perf_line *line, uint64_t offset) {
    close_sample(t);
    t->open = true;
    t->has_inlined = false;
    t->offset = offset;
    t->weight = line->has_period ? (hp_weight)line->period : 1;
    t->heading = (struct heading){name_id(t, line->event), name_id(t, line->command),
                                  line->has_period, false};
    t->steps.len = t->addresses.len = HEADING_STEPS;
    if (line->tail.len < 2)
        return;
    uint32_t id = hp_interned(&t->lines, line->tail);
    struct hp_perf_frame frame;
    if (id == HP_NONE && hp_perf_read_frame(hp_perf_find_place(line->tail), &frame))
        id = remember(t, line->tail, HP_PERF_FRAME, &frame);
    if (id != HP_NONE)
        push_step(t, t->known.at[id].step, t->known.at[id].address);
}

static void skip_line(struct hp_perf_piece *piece) {
    if (!piece->skipped_lines++)
        piece->first_skipped_line = piece->lines;
}

/* What stood on the header's line was a data address, if a call chain follows. */
static void begin_chain(struct hp_perf_tally *t) {
    t->heading.has_chain = true;
    t->steps.len = t->addresses.len = HEADING_STEPS;
}

static inline void use_known(struct hp_perf_tally *t, const struct known_line *line,
                             struct hp_perf_piece *piece, uint64_t offset) {
    if (!t->open && t->layout.loose && line->kind == HP_PERF_FRAME)
        open_sample(t, &(struct hp_perf_line){0}, offset);
    if (!t->open) {
        skip_line(piece);
    } else if (line->kind == HP_PERF_FRAME) {
        if (!t->heading.has_chain)
            begin_chain(t);
        push_step(t, line->step, line->address);
    } else if (line->step.inlined && t->steps.len > HEADING_STEPS) {
        t->steps.at[t->steps.len - 1].inlined = t->has_inlined = true;
    }
}

static bool is_cut_short(const struct hp_perf_tally *t, struct hp_str text,
                         enum hp_perf_line_kind kind) {
    return t->layout.has_objects && (kind == HP_PERF_HEADER || kind == HP_PERF_FRAME) &&
           !hp_str_ends(hp_str_trim(text), ")") && !hp_str_has(text, ") ");
}

/* Returns the id of a line that is worth remembering, which the caller then uses. */
static uint32_t read_new_line(struct hp_perf_tally *t, struct hp_str text,
                              struct hp_perf_piece *piece, uint64_t offset) {
    struct hp_perf_line line;
    enum hp_perf_line_kind kind = hp_perf_read_line(text, t->layout.loose, &line);
    bool unended = text.at + text.len == piece->text.at + piece->text.len;
    if (unended && is_cut_short(t, text, kind))
        kind = HP_PERF_UNKNOWN;
    if (kind == HP_PERF_FRAME || kind == HP_PERF_SOURCE)
        return remember(t, text, kind, &line.frame);
    if (kind == HP_PERF_HEADER) {
        open_sample(t, &line, offset);
    } else if (kind == HP_PERF_BREAK) {
        close_sample(t);
    } else if (kind == HP_PERF_UNKNOWN) {
        skip_line(piece);
        if (line.has_time)
            close_sample(t);
        else if (t->open && t->heading.has_chain && text.at[0] == '\t')
            push_step(t, (struct step){.symbol = HP_NONE}, 0);
    }
    return HP_NONE;
}

/* A function mostly has the caller it had last time. Checking that guess takes one comparison,
 * where a look-up takes a search for the line's end, a hash and a comparison. */
static inline uint32_t guess_line(const struct hp_perf_tally *t, uint32_t last, struct hp_str rest,
                                  struct hp_str *text) {
    if (last == HP_NONE)
        return HP_NONE;
    uint32_t id = t->known.at[last].next;
    *text = t->lines.strings.at[id];
    return text->len < rest.len && rest.at[text->len] == '\n' &&
                   memcmp(rest.at, text->at, text->len) == 0
               ? id
               : HP_NONE;
}

bool hp_perf_tally_add(struct hp_perf_tally *t, struct hp_perf_piece *piece, struct hp_error *err) {
    const uint64_t deepest = t->limits->max[HP_LIMIT_DEPTH];
    uint32_t last = HP_NONE;
    for (struct hp_str rest = piece->text, text; rest.len; rest = hp_str_from(rest, text.len + 1)) {
        uint64_t offset = piece->offset + (piece->text.len - rest.len);
        uint32_t id = guess_line(t, last, rest, &text);
        piece->lines++;
        if (id == HP_NONE) {
            const char *end = memchr(rest.at, '\n', rest.len);
            text = end ? hp_str_head(rest, (size_t)(end - rest.at)) : rest;
            /* Headers are never known, but their tails are, which can be all of a loose one. */
            bool may_be_known =
                text.len && end && (text.at[0] == '\t' || (last != HP_NONE && !t->layout.loose));
            id = may_be_known ? hp_interned(&t->lines, text) : HP_NONE;
            if (id == HP_NONE)
                id = read_new_line(t, text, piece, offset);
            if (id != HP_NONE && last != HP_NONE)
                t->known.at[last].next = id;
        }
        if (id != HP_NONE)
            use_known(t, &t->known.at[id], piece, offset);
        if (t->open && t->steps.len - HEADING_STEPS > deepest)
            return hp_within_limit(t->limits, HP_LIMIT_DEPTH, t->steps.len - HEADING_STEPS, err);
        last = id;
    }
    close_sample(t);
    return true;
}

/* The profile that samples are going into, and what has been looked up in it. */
struct target {
    struct hp_profile *profile;
    size_t index;
    struct hp_map frames; /* by step */
    hp_ids path;          /* the last stack's nodes, from the outside */
};

struct pouring {
    const struct hp_interner *names;
    struct hp_perf_profiles *into;
    struct hp_map target_index;
    HP_VEC(struct target) targets;
};

static struct target *find_target(struct pouring *all, struct heading heading, bool flat) {
    uint32_t *id =
        hp_map_at(&all->target_index, hp_pair(heading.event, heading.has_period << 1 | flat));
    if (*id == HP_NONE) {
        struct hp_loaded *loaded = &all->into->loaded;
        const char *event = all->names->strings.at[heading.event].at;
        struct target target = {
            .profile = hp_loaded_profile(
                loaded, hp_perf_measure(event, heading.has_period, flat ? HP_FLAT : HP_STACKS))};
        while (loaded->profiles.at[target.index] != target.profile)
            target.index++;
        if (target.index == all->into->first_offsets.len)
            HP_PUSH(all->into->first_offsets, UINT64_MAX);
        *id = (uint32_t)all->targets.len;
        HP_PUSH(all->targets, target);
    }
    return &all->targets.at[*id];
}

static hp_frame_id frame_of(const struct pouring *all, struct target *target, const char *bytes) {
    uint64_t key;
    memcpy(&key, bytes, sizeof key);
    uint32_t *frame = hp_map_at(&target->frames, key);
    if (*frame == HP_NONE) {
        struct step step;
        memcpy(&step, bytes, sizeof step);
        const struct hp_str *names = all->names->strings.at;
        *frame = step.symbol == HP_NONE
                     ? hp_add_gap(target->profile)
                     : hp_symbol_frame(target->profile, names[step.symbol], names[step.object],
                                       step.kernel, step.inlined);
    }
    return *frame;
}

/* Stacks mostly begin as the one before did, which saves the look-up. */
static hp_node_id descend(struct target *target, size_t depth, hp_node_id from, hp_frame_id frame) {
    if (depth == target->path.len ||
        target->profile->nodes.at[target->path.at[depth]].frame != frame) {
        target->path.len = depth;
        HP_PUSH(target->path, hp_add_node(target->profile, from, frame));
    }
    return target->path.at[depth];
}

static void pour_sample(struct pouring *all, struct hp_str key, const struct count *count) {
    struct heading heading;
    memcpy(&heading, key.at, sizeof heading);
    key = hp_str_from(key, sizeof heading);
    bool flat = key.len && !heading.has_chain;
    struct target *target = find_target(all, heading, flat);
    struct hp_profile *p = target->profile;
    struct hp_str command = all->names->strings.at[heading.command];
    uint64_t *first_offset = &all->into->first_offsets.at[target->index];
    if (count->first_offset < *first_offset)
        *first_offset = count->first_offset;
    hp_count_samples(p, (double)count->samples);
    if (flat) {
        hp_frame_id frame = frame_of(all, target, key.at);
        hp_perf_add_own_weight(p, frame, hp_add_string(p, command), count->weight);
        return;
    }
    size_t depth = 0;
    hp_node_id node = HP_ROOT;
    if (command.len)
        node = descend(target, depth++, node, hp_add_group(p, command));
    for (; key.len; key.len -= sizeof(struct step))
        node = descend(target, depth++, node,
                       frame_of(all, target, key.at + key.len - sizeof(struct step)));
    hp_add_sample(p, node, count->weight);
    p->traits |= heading.has_chain ? HP_UNWOUND : 0;
}

void hp_perf_tally_pour(struct hp_perf_tally *t, struct hp_perf_profiles *into) {
    struct pouring all = {.names = &t->names, .into = into};
    for (size_t i = 0; i < t->counts.len; i++)
        pour_sample(&all, t->keys.strings.at[i], &t->counts.at[i]);
    HP_EACH (target, all.targets) {
        hp_map_free(&target->frames);
        free(target->path.at);
    }
    free(all.targets.at);
    hp_map_free(&all.target_index);

    hp_interner_free(&t->keys);
    t->counts.len = t->key_bytes = 0;
    if (t->line_bytes > LINE_CACHE_BYTES) {
        hp_interner_free(&t->lines);
        hp_interner_free(&t->names);
        t->known.len = t->line_bytes = 0;
    }
}
