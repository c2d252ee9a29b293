#include "cli/config/rule.h"

enum { MAX_NAME_BYTES = 32, MAX_ADVICE_BYTES = 400 };

static const char *keep(struct hp_rules *rules, const char *values, char separator) {
    char *joined = hp_str_copy(hp_str(values));
    for (char *at = joined; (at = strchr(at, '\n')); at++)
        *at = separator;
    uint32_t id = hp_intern(&rules->strings, hp_str(joined));
    free(joined);
    return rules->strings.strings.at[id].at;
}

/* Names go into budgets such as "render=10%" and "deserialize/json=1s", so they stay plain. */
static bool check_name(const char *name, struct hp_error *err) {
    size_t plain = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    if (name[plain] || plain > MAX_NAME_BYTES)
        return hp_fail_usage(err, "'%s' is not a name: use up to %d letters, digits, _ and -", name,
                             MAX_NAME_BYTES);
    return !hp_glob("total|size", hp_str(name)) ||
           hp_fail_usage(err, "'%s' already has a meaning in budgets; choose another name", name);
}

/* People reach for regular expressions, which would match nothing and say nothing. */
static bool check_glob(const char *glob, struct hp_error *err) {
    if (strpbrk(glob, "^\\?") || hp_glob("*$", hp_str(glob)))
        return hp_fail_usage(
            err, "'%s' is not a pattern: only * and | are special, and paths use /", glob);
    return (glob[0] != '|' && !strstr(glob, "||") && !hp_str_ends(hp_str(glob), "|")) ||
           hp_fail_usage(err, "'%s' has an empty alternative", glob);
}

static bool check_advice(const char *advice, struct hp_error *err) {
    return strlen(advice) <= MAX_ADVICE_BYTES ||
           hp_fail_usage(err, "advice must fit a report: at most %d bytes", MAX_ADVICE_BYTES);
}

static bool set_key(struct hp_rule *rule, const struct cli_setting *setting, struct hp_rules *rules,
                    struct hp_error *err) {
    const struct {
        const char *key, **field;
        char separator;
        bool (*check)(const char *, struct hp_error *);
    } keys[] = {
        {"category", &rule->category, ' ', check_name},
        {"part", &rule->part, ' ', check_name},
        {"function", &rule->pattern.name, '|', check_glob},
        {"file", &rule->pattern.file, '|', check_glob},
        {"module", &rule->pattern.module, '|', check_glob},
        {"advice", &rule->advice, ' ', check_advice},
    };
    for (size_t i = 0; i < HP_COUNT(keys); i++) {
        if (strcmp(keys[i].key, setting->key) != 0)
            continue;
        if (!setting->values[0])
            return hp_fail_usage(err, "'%s' is empty", setting->key);
        *keys[i].field = keep(rules, setting->values, keys[i].separator);
        return keys[i].check(*keys[i].field, err);
    }
    return hp_fail_usage(err,
                         "a rule has category, part, function, file, module and advice, "
                         "not '%s'",
                         setting->key);
}

static bool check_rule(const struct hp_rule *rule, struct hp_error *err) {
    if (!rule->pattern.name && !rule->pattern.file && !rule->pattern.module)
        return hp_fail_usage(err, "it needs a function, a file or a module to match");
    if (rule->pattern.file && rule->pattern.module)
        return hp_fail_usage(err, "a Python function has a file and a native one has a module, so "
                                  "none has both; write two rules");
    return check_name(rule->category, err);
}

bool cli_add_rule(const struct cli_config_file *file, const struct cli_setting *start,
                  struct hp_rules *rules, struct hp_error *err) {
    struct hp_rule rule = {.category = keep(rules, start->rule, ' '), .pattern.anywhere = true};
    const struct cli_setting *end = file->settings.at + file->settings.len, *wrong = NULL;
    for (const struct cli_setting *at = start + 1; !wrong && at < end && at->rule[0] && at->key[0];
         at++)
        wrong = set_key(&rule, at, rules, err) ? NULL : at;
    if (!wrong && check_rule(&rule, err)) {
        HP_PUSH(rules->list, rule);
        return true;
    }
    hp_error_prefix(err, "line %s: rule %s", (wrong ? wrong : start)->line, start->rule);
    return false;
}
