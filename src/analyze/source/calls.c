#include "analyze/source/calls.h"

hp_lines hp_lines_of(struct hp_str source) {
    hp_lines lines = {0};
    HP_PUSH(lines, hp_str(""));
    while (source.len)
        HP_PUSH(lines, hp_str_field(&source, '\n'));
    return lines;
}

hp_lines hp_imports_among(const hp_lines *lines) {
    hp_lines imports = {0};
    HP_EACH (line, *lines)
        if (hp_glob("import *|from * import *", hp_str_trim(*line)))
            HP_PUSH(imports, *line);
    return imports;
}

/* Appends what the statement binds to `name`, if anything. */
static bool add_imported(struct hp_str statement, struct hp_str name, hp_buffer *out) {
    struct hp_str rest = hp_str_field(&statement, '#'), module = {0};
    if (hp_str_is(hp_str_word(&rest), "from")) {
        module = hp_str_word(&rest);
        hp_str_word(&rest);
    }
    while (rest.len) {
        struct hp_str item = hp_str_trim(hp_str_field(&rest, ','));
        hp_str_skip(&item, "(");
        hp_str_drop(&item, ")");
        struct hp_str real = hp_str_word(&item);
        if (!hp_str_same(hp_str_word(&item).len ? hp_str_word(&item) : real, name))
            continue;
        if (module.len)
            hp_buffer_printf(out, "%.*s.", HP_STR_ARG(module));
        hp_buffer_add(out, real);
        return true;
    }
    return false;
}

static void resolve(struct hp_str dotted, const hp_lines *imports, hp_buffer *out) {
    struct hp_str rest = dotted, first = hp_str_field(&rest, '.');
    bool found = false;
    out->len = 0;
    HP_EACH (statement, *imports)
        found = found || (first.len && add_imported(*statement, first, out));
    hp_buffer_add(out, found ? hp_str_from(dotted, first.len) : dotted);
}

static bool is_in_name(char c) {
    return hp_is_alphanumeric(c) || c == '_' || c == '.' || (c & 0x80);
}

bool hp_next_call(struct hp_str *line, const hp_lines *imports, hp_buffer *name) {
    char quote = 0;
    for (size_t at = 0, start = 0; at < line->len && (quote || line->at[at] != '#'); at++) {
        char c = line->at[at];
        if (quote && c == '\\') {
            at++;
        } else if (c == '"' || c == '\'') {
            quote = (char)(!quote ? c : quote == c ? 0 : quote);
        } else if (!quote && c == '(' && at > start) {
            resolve((struct hp_str){line->at + start, at - start}, imports, name);
            *line = hp_str_from(*line, at + 1);
            return true;
        }
        start = !quote && is_in_name(c) ? start : at + 1;
    }
    return false;
}
