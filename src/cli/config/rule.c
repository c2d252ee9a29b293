#include "cli/config/rule.h"

#include "advice/conditions.h"
#include "rules/classify.h"

#define RULE(field)                                                                                \
    { "rule", #field, offsetof(struct hp_rule, field) }
#define CATEGORY(field)                                                                            \
    { "category", #field, offsetof(struct hp_traits, field) }
#define ADVICE(field)                                                                              \
    { "advice", #field, offsetof(struct hp_advice_rule, field) }
#define HOOK(field)                                                                                \
    { "hook", #field, offsetof(struct hp_hook_rule, field) }

static const struct {
    const char *kind, *name;
    size_t offset;
} fields[] = {
    RULE(category),
    RULE(part),
    RULE(match),
    RULE(called_by),
    RULE(not_called_by),
    RULE(builtin),
    RULE(source),
    RULE(hidden_in),
    RULE(callbacks),
    RULE(also_called_by),
    RULE(lines_only),
    RULE(when),
    RULE(advice),
    CATEGORY(name),
    CATEGORY(activity),
    CATEGORY(call),
    CATEGORY(calls),
    CATEGORY(inner_calls),
    CATEGORY(color),
    CATEGORY(finding),
    CATEGORY(counts),
    CATEGORY(operation),
    CATEGORY(performs),
    CATEGORY(set_up),
    CATEGORY(idle),
    CATEGORY(runs_modules),
    CATEGORY(seen_by_tracer),
    CATEGORY(native_only),
    CATEGORY(shown_by),
    ADVICE(id),
    ADVICE(category),
    ADVICE(tier),
    ADVICE(signs),
    ADVICE(callers),
    ADVICE(beneath),
    ADVICE(shows),
    ADVICE(often),
    ADVICE(through),
    ADVICE(needs),
    ADVICE(unless),
    ADVICE(absent),
    ADVICE(when),
    ADVICE(text),
    ADVICE(avoid),
    ADVICE(measured),
    HOOK(name),
    HOOK(setting),
};

/* NULL for empty text. */
static const char *take_text(struct hp_rules *rules, struct hp_reply *r) {
    struct hp_str text = hp_reply_text(r);
    return text.len ? hp_keep(&rules->strings, text).at : NULL;
}

static void start(struct cli_section *section, struct hp_reply *r) {
    struct hp_rules *rules = section->rules;
    section->kind = hp_keep(&rules->strings, hp_reply_text(r)).at;
    section->name = hp_keep(&rules->strings, hp_reply_text(r)).at;
    section->grown = NULL;
    if (strcmp(section->kind, "rule") == 0) {
        HP_PUSH(rules->list, {0});
        section->fields = &rules->list.at[rules->list.len - 1];
    } else if (strcmp(section->kind, "category") == 0) {
        HP_PUSH(rules->traits, {0});
        section->fields = &rules->traits.at[rules->traits.len - 1];
    } else if (strcmp(section->kind, "hook") == 0) {
        HP_PUSH(rules->hooks, {0});
        section->fields = &rules->hooks.at[rules->hooks.len - 1];
    } else {
        HP_PUSH(rules->advice, {0});
        section->fields = &rules->advice.at[rules->advice.len - 1];
    }
}

static void add_pattern(struct cli_section *section, struct hp_patterns *list, struct hp_reply *r) {
    struct hp_rules *rules = section->rules;
    struct hp_pattern pattern = {.name = take_text(rules, r)};
    pattern.file = take_text(rules, r);
    pattern.module = take_text(rules, r);
    pattern.witness = take_text(rules, r);
    pattern.anywhere = hp_reply_flag(r);
    if (section->grown != list)
        HP_PUSH(rules->patterns, NULL);
    section->grown = list;
    struct hp_pattern **owned = &rules->patterns.at[rules->patterns.len - 1];
    list->at = *owned = hp_resize(*owned, list->len + 1, sizeof pattern);
    (*owned)[list->len++] = pattern;
}

static bool check_tests(const struct cli_section *section, const char *when, struct hp_error *err) {
    for (struct hp_str rest = hp_str(when); rest.len;) {
        struct hp_str line = hp_str_field(&rest, '\n');
        if (strcmp(section->kind, "rule") == 0 ? !hp_is_rule_test(when) : !hp_is_advice_test(line))
            return hp_fail_usage(err, "%s %s: 'when' has no test '%.*s'", section->kind,
                                 section->name, HP_STR_ARG(line));
    }
    return true;
}

bool cli_add_to_rules(struct cli_section *section, struct hp_reply *r, struct hp_error *err) {
    if (hp_reply_is(r, "section")) {
        start(section, r);
        return true;
    }
    struct hp_str name = hp_reply_text(r);
    void *field = NULL;
    for (size_t i = 0; section->fields && i < HP_COUNT(fields); i++)
        if (hp_str_is(name, fields[i].name) && strcmp(fields[i].kind, section->kind) == 0)
            field = (char *)section->fields + fields[i].offset;
    if (!field)
        return hp_fail(err, "no place for '%.*s'", HP_STR_ARG(name));
    if (hp_reply_is(r, "pattern")) {
        add_pattern(section, field, r);
    } else if (hp_reply_is(r, "flag")) {
        *(bool *)field = hp_reply_flag(r);
    } else {
        const char *text = *(const char **)field = take_text(section->rules, r);
        return !text || !hp_str_is(name, "when") || check_tests(section, text, err);
    }
    return true;
}
