#include "inside/ledger/names.h"

#include "base/intern.h"
#include "inside/ledger/output.h"
#include "model/samples_file.h"

enum { MAX_NAMES = 50000, MAX_PATHS = 200, MAX_PATH_BYTES = 200 };

#define OTHERS "(others)"

/* A label's record has its outer label in binary, since every request looks one up. */
static struct {
    struct hp_interner labels, places, operations, paths;
    size_t labels_written, places_written;
    hp_buffer record;
} names;

static bool has_no_room(const struct hp_interner *records) {
    return records->strings.len >= MAX_NAMES &&
           hp_interned(records, hp_buffer_str(&names.record)) == HP_NONE;
}

uint32_t hp_label_for(uint32_t outer, const char *kind, struct hp_str name) {
    names.record.len = 0;
    hp_buffer_add(&names.record, (struct hp_str){(const char *)&outer, sizeof outer});
    hp_buffer_add(&names.record, hp_str(kind));
    size_t head = names.record.len;
    hp_record_add_text(&names.record, name);
    if (has_no_room(&names.labels)) {
        names.record.len = head;
        hp_record_add_text(&names.record, hp_str(OTHERS));
    }
    return HP_SAMPLES_FIRST_LABEL + hp_intern(&names.labels, hp_buffer_str(&names.record));
}

static void describe_place(struct hp_str name, struct hp_str file, uint32_t line) {
    names.record.len = 0;
    hp_buffer_printf(&names.record, "W\t%u", line);
    hp_record_add_text(&names.record, name);
    hp_record_add_text(&names.record, file);
}

uint32_t hp_place_for(struct hp_str name, struct hp_str file, uint32_t line) {
    describe_place(name, file, line);
    if (has_no_room(&names.places))
        describe_place(hp_str(OTHERS), hp_str(""), 0);
    return 1 + hp_intern(&names.places, hp_buffer_str(&names.record));
}

uint32_t hp_operation_for(struct hp_str name) {
    return hp_intern(&names.operations, name);
}

const char *hp_operation_text(uint32_t operation) {
    return names.operations.strings.at[operation].at;
}

static bool is_id(struct hp_str word, bool follows_id) {
    enum { UUID_WORD = 4 };
    for (size_t i = 0; i < word.len; i++)
        if (hp_is_digit(word.at[i]))
            return word.len != 2 || word.at[0] != 'v';
    return follows_id && word.len >= UUID_WORD && strspn(word.at, "abcdefABCDEF") >= word.len;
}

/* The other words of a slug stay, since `report-2024` and `post-7` are different pages. */
static void add_without_ids(hp_buffer *name, struct hp_str part) {
    for (bool first = true, was_id = false, more = true; more; first = false) {
        size_t left = part.len;
        struct hp_str word = hp_str_field(&part, '-');
        bool id = is_id(word, was_id);
        more = word.len < left;
        if (!(id && was_id)) {
            hp_buffer_add(name, hp_str(first ? "" : "-"));
            hp_buffer_add(name, id ? hp_str("<id>") : word);
        }
        was_id = id;
    }
}

void hp_add_guessed_route(hp_buffer *name, struct hp_str path) {
    size_t start = name->len;
    path = hp_str_field(&path, '?');
    for (bool more = true; more;) {
        size_t left = path.len;
        struct hp_str part = hp_str_field(&path, '/');
        more = part.len < left;
        add_without_ids(name, part);
        hp_buffer_add(name, hp_str(more ? "/" : ""));
    }
    struct hp_str guess = hp_str_from(hp_buffer_str(name), start);
    if (names.paths.strings.len < MAX_PATHS && guess.len < MAX_PATH_BYTES) {
        hp_intern(&names.paths, guess);
    } else if (hp_interned(&names.paths, guess) == HP_NONE) {
        name->len = start;
        hp_buffer_add(name, hp_str("(other paths)"));
    }
}

static void skip_group(struct hp_str *rest) {
    bool in_set = false;
    for (int depth = 1; rest->len && depth; *rest = hp_str_from(*rest, 1 + (*rest->at == '\\'))) {
        depth += in_set ? 0 : (*rest->at == '(') - (*rest->at == ')');
        in_set = in_set ? *rest->at != ']' : *rest->at == '[';
    }
}

bool hp_add_route_of_pattern(hp_buffer *name, struct hp_str pattern) {
    hp_buffer_add(name, hp_str("/"));
    while (pattern.len) {
        size_t plain = strcspn(pattern.at, "^$\\(?");
        hp_buffer_add(name, hp_str_head(pattern, plain));
        pattern = hp_str_from(pattern, plain);
        if (hp_str_skip(&pattern, "(?P")) {
            hp_buffer_add(name, hp_str_field(&pattern, '>'));
            hp_buffer_add(name, hp_str(">"));
            skip_group(&pattern);
        } else if (hp_str_starts(pattern, "(?:") || hp_str_starts(pattern, "\\(")) {
            hp_buffer_add(name, hp_str("("));
            pattern = hp_str_from(pattern, *pattern.at == '(' ? 3 : 2);
        } else if (hp_str_starts(pattern, "(")) {
            return false;
        } else if (!hp_str_skip(&pattern, "\\Z")) {
            pattern = hp_str_from(pattern, 1);
        }
    }
    return true;
}

void hp_write_names(void) {
    for (uint32_t outer; names.labels_written < names.labels.strings.len;) {
        const char *record = names.labels.strings.at[names.labels_written++].at;
        memcpy(&outer, record, sizeof outer);
        hp_output_line("L\t%u\t%s", outer, record + sizeof outer);
    }
    while (names.places_written < names.places.strings.len)
        hp_output_line("%s", names.places.strings.at[names.places_written++].at);
}

void hp_names_are_unwritten(void) {
    names.labels_written = names.places_written = 0;
}
