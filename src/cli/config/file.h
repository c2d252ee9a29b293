/* hotpickle's sections of an INI or TOML file. */
#ifndef HP_CLI_CONFIG_FILE_H
#define HP_CLI_CONFIG_FILE_H

#include "base/buffer.h"
#include "rules/rules.h"

struct cli_setting {
    unsigned line;
    const char *key;
    const char *values; /* one to a line */
};

/* Zeroed is empty. */
struct cli_config_file {
    bool has_section;
    HP_VEC(struct cli_setting) settings; /* the options */
    struct hp_interner strings;          /* owns the settings' strings */
};

/* Adds the file's rules to `rules`. The interpreter starts only if the file has a section of ours.
 * An error gives the line and the cause; the caller adds the file's name. */
bool cli_config_file_read(const char *path, struct cli_config_file *file, struct hp_rules *rules,
                          struct hp_error *err);
void cli_config_file_free(struct cli_config_file *file);

#endif
