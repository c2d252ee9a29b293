#include "cli/config/file.h"

#include "python/call.h"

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

static bool take_setting(void *context, struct hp_reply *r, struct hp_error *err) {
    struct cli_config_file *file = context;
    char *line = hp_format("%.0f", hp_reply_number(r));
    struct cli_setting setting = {.line = hp_keep(&file->strings, hp_str(line)).at};
    free(line);
    setting.rule = hp_keep(&file->strings, hp_reply_text(r)).at;
    setting.key = hp_keep(&file->strings, hp_reply_text(r)).at;
    setting.values = hp_keep(&file->strings, hp_reply_text(r)).at;
    if (!setting.key[0] && setting.values[0])
        return hp_fail_usage(err, "line %s: %s", setting.line, setting.values);
    HP_PUSH(file->settings, setting);
    return true;
}

bool cli_config_file_read(const char *path, struct cli_config_file *file, struct hp_error *err) {
    hp_buffer raw = {0};
    bool ok = read_text(path, &raw, err);
    struct hp_str text = hp_buffer_str(&raw);
    const char *parser = ok ? parser_for(text) : NULL;
    file->has_section = parser != NULL;
    if (parser) {
        struct hp_arguments arguments = {0};
        hp_pass_bytes(&arguments, "data", text);
        ok = hp_python_call("settings", parser, &arguments, take_setting, file, err);
    }
    free(raw.at);
    return ok;
}

void cli_config_file_free(struct cli_config_file *file) {
    free(file->settings.at);
    hp_interner_free(&file->strings);
}
