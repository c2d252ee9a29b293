#include "rules/classify.h"

#include "model/path.h"
#include "rules/plumbing.h"

static bool is_import_machinery(const struct hp_profile *p, hp_function_id f) {
    return hp_glob("*importlib*|*_bootstrap*|*zipimport*|*pkgutil.py|*runpy*", hp_file_of(p, f));
}

static bool is_outside_imports(const struct hp_profile *p, hp_function_id f) {
    hp_weight importing = 0, other = 0;
    HP_EACH_CALLER (edge, p, f)
        *(is_import_machinery(p, edge->caller) ? &importing : &other) += edge->total;
    return other > importing * 100;
}

static bool has_no_object(const struct hp_profile *p, hp_function_id f) {
    return hp_kind_of(p, f) == HP_NATIVE && !hp_module_of(p, f).len;
}

/* Python 2 has no import frames, and some samplers hide them. A module's body then appears right
 * beneath the function that imports it, where a script's is beneath whatever runs scripts. */
static bool is_imported_body(const struct hp_profile *p, hp_function_id f) {
    if (p->measure.method == HP_IMPORTS)
        return hp_is_function(p, f);
    if (hp_kind_of(p, f) != HP_PYTHON || !hp_is_module(p, f) ||
        hp_str_starts(hp_file_of(p, f), "<") || hp_str_ends(hp_file_of(p, f), "__main__.py") ||
        hp_str_has(hp_file_of(p, f), "ipykernel_"))
        return false;
    bool imported = hp_str_is(hp_path_base(hp_file_of(p, f)), "__init__.py");
    HP_EACH_CALLER (edge, p, f) {
        if (hp_glob("*run*|*exec*|*eval*", hp_bare_name(p, edge->caller)) ||
            hp_glob("<string>", hp_file_of(p, edge->caller)) ||
            hp_kind_of(p, edge->caller) != HP_PYTHON || is_import_machinery(p, edge->caller))
            return false;
        imported = true;
    }
    return imported;
}

typedef bool function_test(const struct hp_profile *p, hp_function_id f);

static function_test *test_named(const char *name) {
    static const struct {
        const char *name;
        function_test *test;
    } tests[] = {
        {"imported", is_imported_body},
        {"outside-imports", is_outside_imports},
        {"no-object", has_no_object},
    };
    for (size_t i = 0; name && i < HP_COUNT(tests); i++)
        if (strcmp(tests[i].name, name) == 0)
            return tests[i].test;
    return NULL;
}

bool hp_is_rule_test(const char *name) {
    return test_named(name) != NULL;
}

static void keep_called_by(const struct hp_profile *p, const struct hp_matcher *matcher,
                           const struct hp_patterns *patterns, hp_ids *found) {
    hp_ids callers = {0};
    hp_match_any(matcher, patterns, &callers);
    bool *is_called = HP_NEW(bool, p->functions.len);
    HP_EACH (caller, callers)
        HP_EACH_CALLEE (edge, p, *caller)
            is_called[edge->callee] = true;
    size_t kept = 0;
    HP_EACH (f, *found)
        if (is_called[*f])
            found->at[kept++] = *f;
    found->len = kept;
    free(is_called);
    free(callers.at);
}

/* Where a table shows no callers, it is enough that those functions cost half as much. */
static void drop_called_by(const struct hp_profile *p, const struct hp_matcher *matcher,
                           const struct hp_patterns *patterns, hp_ids *found) {
    hp_ids callers = {0};
    hp_match_any(matcher, patterns, &callers);
    size_t kept = 0;
    HP_EACH (f, *found) {
        hp_weight theirs = 0, total = p->functions.at[*f].total;
        HP_EACH (caller, callers) {
            HP_EACH_CALLEE (edge, p, *caller)
                theirs += edge->callee == *f && edge->total > 0 ? edge->total : 0;
            if (!p->edges.len && p->functions.at[*caller].total >= total / 2)
                theirs = total;
        }
        if (!(theirs > total / 100))
            found->at[kept++] = *f;
    }
    found->len = kept;
    free(callers.at);
}

hp_ids hp_apply_rule(const struct hp_profile *p, const struct hp_matcher *matcher,
                     const struct hp_rule *rule) {
    function_test *test = test_named(rule->when);
    hp_ids matching = {0}, found = {0};
    hp_match_any(matcher, &rule->match, &matching);
    HP_EACH (f, matching)
        if (!test || test(p, *f))
            HP_PUSH(found, *f);
    free(matching.at);
    for (hp_function_id f = 0; test && !rule->match.len && f < p->functions.len; f++)
        if (test(p, f))
            HP_PUSH(found, f);
    if (found.len && rule->called_by.len)
        keep_called_by(p, matcher, &rule->called_by, &found);
    if (found.len && rule->not_called_by.len)
        drop_called_by(p, matcher, &rule->not_called_by, &found);
    return found;
}

/* `names` numbers the classes as `classified` lists them. */
static void add(hp_classification *classified, struct hp_interner *names, const char *category,
                const char *part, const hp_ids *functions) {
    char *name = hp_format("%s/%s", category, part ? part : "");
    uint32_t index = hp_intern(names, hp_str(name));
    free(name);
    if (index >= classified->len)
        HP_PUSH(*classified, {.category = category, .part = part});
    HP_EACH (f, *functions)
        HP_PUSH(classified->at[index].functions, *f);
}

hp_classification hp_classify(const struct hp_profile *p, const struct hp_matcher *matcher,
                              const struct hp_rules *rules) {
    hp_classification classified = {0};
    struct hp_interner names = {0};
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = hp_rule_at(rules, i)); i++) {
        hp_ids found = hp_apply_rule(p, matcher, rule);
        if (found.len)
            add(&classified, &names, rule->category, NULL, &found);
        if (found.len && rule->part)
            add(&classified, &names, rule->category, rule->part, &found);
        free(found.at);
    }
    hp_interner_free(&names);
    return classified;
}

void hp_classification_free(hp_classification *classified) {
    HP_EACH (members, *classified)
        free(members->functions.at);
    free(classified->at);
}

static bool is_named(const char *category, const char *part, struct hp_str name) {
    return hp_str_is(hp_str_field(&name, '/'), category) && hp_str_is(name, part ? part : "");
}

static bool is_of(const struct hp_rule *rule, struct hp_str name) {
    return is_named(rule->category, NULL, name) || is_named(rule->category, rule->part, name);
}

static bool is_class(const struct hp_rules *rules, struct hp_str name) {
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = hp_rule_at(rules, i)); i++)
        if (is_of(rule, name))
            return true;
    return false;
}

bool hp_is_category(const struct hp_rules *rules, const char *name) {
    bool all = name[0];
    for (struct hp_str rest = hp_str(name); all && rest.len;)
        all = is_class(rules, hp_str_field(&rest, '|'));
    return all;
}

static bool is_class_hidden(const struct hp_profile *p, struct hp_str name) {
    HP_EACH (traits, hp_builtin_rules.traits)
        if (traits->native_only && hp_str_is(name, traits->name))
            return !hp_has_kind(p, HP_NATIVE) &&
                   !(traits->shown_by &&
                     hp_interned(&p->strings, hp_str(traits->shown_by)) != HP_NONE);
    HP_EACH (rule, hp_builtin_rules.list)
        if (is_of(rule, name) &&
            (p->measure.method == HP_LINES || (rule->builtin && !rule->lines_only)))
            return hp_hides_builtins(p);
    return false;
}

bool hp_is_hidden(const struct hp_profile *p, const char *category) {
    for (struct hp_str rest = hp_str(category); rest.len;)
        if (is_class_hidden(p, hp_str_field(&rest, '|')))
            return true;
    return false;
}

static void select_class(const struct hp_profile *p, const struct hp_rules *rules,
                         struct hp_str name, hp_ids *found) {
    struct hp_matcher *matcher = hp_matcher_new(p);
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = hp_rule_at(rules, i)); i++) {
        hp_ids members = is_of(rule, name) ? hp_apply_rule(p, matcher, rule) : (hp_ids){0};
        HP_EACH (f, members)
            HP_PUSH(*found, *f);
        free(members.at);
    }
    hp_matcher_free(matcher);
}

void hp_select(const struct hp_profile *p, const struct hp_rules *rules, const char *what,
               hp_ids *found) {
    for (struct hp_str rest = hp_str(what); rest.len;) {
        char *one = hp_str_copy(hp_str_field(&rest, '|'));
        if (is_class(rules, hp_str(one)))
            select_class(p, rules, hp_str(one), found);
        else
            for (hp_function_id f = 0; f < p->functions.len; f++)
                if (hp_is_function(p, f) && hp_function_fits(p, f, one))
                    HP_PUSH(*found, f);
        free(one);
    }
}
