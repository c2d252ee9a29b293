#include "cli/config/file.h"

#include "python/interpreter.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_CONFIG_BYTES = 4 << 20 };

static bool read_text(const char *path, hp_buffer *text, struct hp_error *err) {
    FILE *in = fopen(path, "rb");
    if (!in)
        return hp_fail(err, "%s", strerror(errno));
    char block[BUFSIZ];
    while (text->len <= MAX_CONFIG_BYTES && !feof(in) && !ferror(in))
        hp_buffer_add(text, (struct hp_str){block, fread(block, 1, sizeof block, in)});
    bool ok = !ferror(in) || hp_fail(err, "%s", strerror(errno));
    fclose(in);
    return ok && (text->len <= MAX_CONFIG_BYTES ||
                  hp_fail(err, "over %d MB, too large to be settings", MAX_CONFIG_BYTES >> 20));
}

/* The function of settings.py that the first section of ours calls for, or NULL. */
static const char *parser_for(struct hp_str text) {
    hp_str_skip(&text, "\xEF\xBB\xBF");
    while (text.len) {
        struct hp_str line = hp_str_field(&text, '\n');
        if (hp_glob("[hotpickle]*|[hotpickle.*|[hotpickle:*|[hotpickle *|[hotpickle", line))
            return "read_ini";
        line = hp_str_trim(line);
        while (hp_str_skip(&line, "[")) {
            line = hp_str_trim(line);
            if (hp_glob("tool.hotpickle]*|tool.hotpickle.*|tool.hotpickle *|tool.hotpickle", line))
                return "read_toml";
        }
    }
    return NULL;
}

static bool split_settings(struct cli_config_file *file, struct hp_error *err) {
    for (struct hp_str rest = hp_buffer_str(&file->text); rest.len;) {
        struct cli_setting setting;
        setting.line = hp_str_field(&rest, '\0').at;
        setting.rule = hp_str_field(&rest, '\0').at;
        setting.key = hp_str_field(&rest, '\0').at;
        setting.values = hp_str_field(&rest, '\0').at;
        if (!setting.key[0] && setting.values[0])
            return hp_fail_usage(err, "line %s: %s", setting.line, setting.values);
        HP_PUSH(file->settings, setting);
    }
    return true;
}

bool cli_config_file_read(const char *path, struct cli_config_file *file, struct hp_error *err) {
    hp_buffer raw = {0};
    bool ok = read_text(path, &raw, err);
    struct hp_str text = hp_buffer_str(&raw);
    const char *parser = ok ? parser_for(text) : NULL;
    file->has_section = parser != NULL;
    if (parser)
        ok = hp_python_call("settings", parser, &text, 1, &file->text, err) &&
             split_settings(file, err);
    free(raw.at);
    return ok;
}

void cli_config_file_free(struct cli_config_file *file) {
    free(file->settings.at);
    free(file->text.at);
}
