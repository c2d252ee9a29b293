#include "rules/rules.h"

void hp_rules_free(struct hp_rules *rules) {
    HP_EACH (patterns, rules->patterns)
        free(*patterns);
    free(rules->patterns.at);
    free(rules->list.at);
    free(rules->traits.at);
    free(rules->advice.at);
    free(rules->hooks.at);
    hp_interner_free(&rules->strings);
}

const struct hp_rule *hp_rule_at(const struct hp_rules *rules, size_t index) {
    if (rules && index < rules->list.len)
        return &rules->list.at[index];
    index -= rules ? rules->list.len : 0;
    return index < hp_builtin_rules.list.len ? &hp_builtin_rules.list.at[index] : NULL;
}

const struct hp_advice_rule *hp_advice_rule_at(const struct hp_rules *rules, size_t index) {
    if (rules && index < rules->advice.len)
        return &rules->advice.at[index];
    index -= rules ? rules->advice.len : 0;
    return index < hp_builtin_rules.advice.len ? &hp_builtin_rules.advice.at[index] : NULL;
}

hp_names hp_hook_settings(const struct hp_rules *rules) {
    hp_names settings = {0};
    HP_EACH (builtin, hp_builtin_rules.hooks) {
        bool replaced = false;
        HP_EACH (hook, rules->hooks)
            replaced = replaced || strcmp(hook->name, builtin->name) == 0;
        if (!replaced)
            HP_PUSH(settings, builtin->setting);
    }
    HP_EACH (hook, rules->hooks)
        HP_PUSH(settings, hook->setting);
    return settings;
}
