#include "cli/config/file.h"

#include "cli/config/rule.h"
#include "python/call.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_CONFIG_BYTES = 4 << 20 };

static bool read_text(const char *path, hp_buffer *text, struct hp_error *err) {
    bool ok =
        hp_buffer_add_file(text, path, MAX_CONFIG_BYTES) || hp_fail(err, "%s", strerror(errno));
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

struct reading {
    struct cli_config_file *file;
    struct cli_section section;
};

static bool take_record(void *context, struct hp_reply *r, struct hp_error *err) {
    struct reading *reading = context;
    struct cli_setting setting = {.line = (unsigned)hp_reply_number(r)};
    if (hp_reply_is(r, "option")) {
        setting.key = hp_keep(&reading->file->strings, hp_reply_text(r)).at;
        setting.values = hp_keep(&reading->file->strings, hp_reply_text(r)).at;
        HP_PUSH(reading->file->settings, setting);
        return true;
    }
    if (hp_reply_is(r, "mistake")) {
        struct hp_str cause = hp_reply_text(r);
        return hp_fail_usage(err, "line %u: %.*s", setting.line, HP_STR_ARG(cause));
    }
    if (cli_add_to_rules(&reading->section, r, err))
        return true;
    hp_error_prefix(err, "line %u", setting.line);
    return false;
}

bool cli_config_file_read(const char *path, struct cli_config_file *file, struct hp_rules *rules,
                          struct hp_error *err) {
    hp_buffer raw = {0};
    bool ok = read_text(path, &raw, err);
    struct hp_str text = hp_buffer_str(&raw);
    const char *parser = ok ? parser_for(text) : NULL;
    file->has_section = parser != NULL;
    if (parser) {
        struct hp_arguments arguments = {0};
        hp_pass_bytes(&arguments, "data", text);
        struct reading reading = {file, {.rules = rules}};
        ok = hp_python_call("settings", parser, &arguments, take_record, &reading, err);
    }
    free(raw.at);
    return ok;
}

void cli_config_file_free(struct cli_config_file *file) {
    free(file->settings.at);
    hp_interner_free(&file->strings);
}
