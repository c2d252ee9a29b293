#include "cli/config/config.h"

#include "cli/config/file.h"
#include "cli/parse.h"
#include "compare/budget.h"
#include "model/path.h"

#include <sys/stat.h>

static bool is_list(const char *name) {
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if (strcmp(option->name, name) == 0 && option->kind == CLI_LIST)
            return true;
    return false;
}

/* A path in a file starts from that file's directory. Returns a new string. */
static char *resolve(const char *config, const char *name, struct hp_str value) {
    struct hp_str directory = hp_str(config);
    directory.len -= hp_path_base(directory).len;
    size_t start = strcmp(name, "source-root") == 0 ? (size_t)(hp_str_find(value, "=") + 1) : 0;
    struct hp_str path = hp_str_from(value, start);
    bool is_app_path = strcmp(name, "app") == 0 && hp_glob(".|..|./*|../*", path);
    if (hp_str_starts(path, "/") ||
        !(is_app_path || hp_glob("rules|baseline|source-root", hp_str(name))))
        return hp_str_copy(value);
    char *joined =
        hp_format("%.*s%.*s%.*s", (int)start, value.at, HP_STR_ARG(directory), HP_STR_ARG(path));
    /* `app` is compared with recorded paths, which are absolute. */
    char *absolute = is_app_path ? realpath(joined, NULL) : NULL;
    if (!absolute)
        return joined;
    free(joined);
    return absolute;
}

/* `check` would refuse it too, but could no longer say on which line it stands. */
static bool check_budget(const char *text, struct hp_error *err) {
    struct hp_budget budget;
    bool ok = hp_parse_budget(text, &budget, err);
    free(budget.what);
    return ok;
}

static bool set_default(struct cli_args *args, const char *config,
                        const struct cli_setting *setting, struct hp_error *err) {
    char *name = hp_str_copy(hp_str(setting->key));
    for (char *at = name; (at = strchr(at, '_')); at++)
        *at = '-';
    bool ok = is_list(name) || (setting->values[0] && !strchr(setting->values, '\n')) ||
              hp_fail_usage(err, "'%s' takes one value", setting->key);
    for (struct hp_str rest = hp_str(setting->values); ok && rest.len;) {
        struct hp_str item = hp_str_field(&rest, '\n');
        if (hp_glob("True|False", item))
            item = hp_str(item.at[0] == 'T' ? "true" : "false");
        char *value = resolve(config, name, item);
        if (item.len)
            ok = (strcmp(name, "max") != 0 || check_budget(value, err)) &&
                 cli_set_default(args, name, value, err);
        free(value);
    }
    free(name);
    if (!ok)
        hp_error_prefix(err, "line %u", setting->line);
    return ok;
}

enum contents { RULES_ONLY, OPTIONS_TOO };

/* Without `found`, a file that has no section of ours is an error. */
static bool apply_file(struct cli_args *args, const char *path, enum contents contents, bool *found,
                       struct hp_error *err) {
    struct cli_config_file file = {0};
    bool ok = cli_config_file_read(path, &file, &args->analysis.rules, err);
    if (found)
        *found = file.has_section;
    else if (ok && !file.has_section)
        ok = hp_fail_usage(err, "it has no [hotpickle%s] or [tool.hotpickle%s] section",
                           contents == RULES_ONLY ? ".rule.NAME" : "",
                           contents == RULES_ONLY ? ".rule.NAME" : "");
    HP_EACH (setting, file.settings) {
        if (ok && contents == OPTIONS_TOO)
            ok = set_default(args, path, setting, err);
        else if (ok)
            ok = hp_fail_usage(err, "line %u: '%s' is not part of a rule; --config reads options",
                               setting->line, setting->key);
    }
    cli_config_file_free(&file);
    if (!ok)
        hp_error_prefix(err, "%s", path);
    return ok;
}

static bool stat_in(const char *directory, const char *name, struct stat *status) {
    char *path = hp_format("%s%s", directory, name);
    bool exists = stat(path, status) == 0;
    free(path);
    return exists;
}

/* `directory` is empty or ends in a slash. */
static bool apply_directory(struct cli_args *args, const char *directory, bool *found,
                            struct hp_error *err) {
    static const char *const names[] = {"pyproject.toml", "setup.cfg"};
    bool ok = true;
    for (size_t i = 0; ok && i < HP_COUNT(names); i++) {
        struct stat status;
        if (!stat_in(directory, names[i], &status) || !S_ISREG(status.st_mode))
            continue;
        char *path = hp_format("%s%s", directory, names[i]);
        bool here = false;
        ok = apply_file(args, path, OPTIONS_TOO, &here, err) &&
             (!(here && *found) ||
              hp_fail_usage(err, "%s: %s has hotpickle's settings too; keep them in one file", path,
                            names[0]));
        *found = *found || here;
        free(path);
    }
    return ok;
}

/* The root of a repository, or of the file system. */
static bool is_top(const char *directory) {
    struct stat here, above;
    return stat_in(directory, ".git", &here) || !stat_in(directory, ".", &here) ||
           !stat_in(directory, "..", &above) ||
           (here.st_dev == above.st_dev && here.st_ino == above.st_ino);
}

static bool apply_nearest(struct cli_args *args, struct hp_error *err) {
    hp_buffer directory = {0};
    bool found = false, ok;
    while ((ok = apply_directory(args, hp_buffer_str(&directory).at, &found, err)) && !found &&
           !is_top(hp_buffer_str(&directory).at))
        hp_buffer_add(&directory, hp_str("../"));
    free(directory.at);
    return ok;
}

bool cli_configure(struct cli_args *args, struct hp_error *err) {
    if (args->config && args->no_config)
        return hp_fail_usage(err, "give --config or --no-config, not both");
    if (args->config ? !apply_file(args, args->config, OPTIONS_TOO, NULL, err)
                     : !args->no_config && args->command != CLI_MANUAL && !apply_nearest(args, err))
        return false;
    HP_EACH (path, args->rule_files)
        if (!apply_file(args, *path, RULES_ONLY, NULL, err))
            return false;
    return true;
}
