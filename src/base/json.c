#include "base/json.h"

#include "base/utf8.h"

#include <math.h>

static void write_quoted(FILE *out, struct hp_str text) {
    putc('"', out);
    while (text.len) {
        const char *start = text.at;
        uint32_t character = hp_utf8_next(&text);
        if (character == '"' || character == '\\')
            fprintf(out, "\\%c", (char)character);
        else if (!hp_is_printable(character) || character == HP_REPLACEMENT_CHARACTER ||
                 (character == '<' && text.len && strchr("/!sS", text.at[0])))
            fprintf(out, "\\u%04x", character);
        else
            while (start < text.at)
                putc_unlocked(*start++, out);
    }
    putc('"', out);
}

static void begin_value(struct hp_json *j, const char *key) {
    if (j->needs_comma)
        putc(',', j->out);
    j->needs_comma = true;
    if (key) {
        write_quoted(j->out, hp_str(key));
        putc(':', j->out);
    }
}

static void bracket(struct hp_json *j, char mark, bool closes) {
    putc(mark, j->out);
    j->needs_comma = closes;
}

void hp_json_object(struct hp_json *j, const char *key) {
    begin_value(j, key);
    bracket(j, '{', false);
}

void hp_json_object_end(struct hp_json *j) {
    bracket(j, '}', true);
}

void hp_json_array(struct hp_json *j, const char *key) {
    begin_value(j, key);
    bracket(j, '[', false);
}

void hp_json_array_end(struct hp_json *j) {
    bracket(j, ']', true);
}

void hp_json_null(struct hp_json *j, const char *key) {
    begin_value(j, key);
    fputs("null", j->out);
}

void hp_json_str(struct hp_json *j, const char *key, struct hp_str text) {
    begin_value(j, key);
    write_quoted(j->out, text);
}

void hp_json_string(struct hp_json *j, const char *key, const char *text) {
    if (text)
        hp_json_str(j, key, hp_str(text));
    else
        hp_json_null(j, key);
}

void hp_json_number(struct hp_json *j, const char *key, double value) {
    if (!isfinite(value)) {
        hp_json_null(j, key);
        return;
    }
    begin_value(j, key);
    if (fabs(value) < 0x1p63 && value == floor(value)) {
        fprintf(j->out, "%lld", (long long)value);
        return;
    }
    fprintf(j->out, "%.15g", value);
}

void hp_json_bool(struct hp_json *j, const char *key, bool value) {
    begin_value(j, key);
    fputs(value ? "true" : "false", j->out);
}
