#include "rules/classify.h"

#include "model/path.h"
#include "rules/plumbing.h"
#include "rules/traits.h"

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

static bool is_named(const char *category, const char *part, const char *name) {
    struct hp_str rest = hp_str(name);
    return hp_str_is(hp_str_field(&rest, '/'), category) && hp_str_is(rest, part ? part : "");
}

bool hp_is_category(const struct hp_rules *rules, const char *name) {
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = hp_rule_at(rules, i)); i++)
        if (is_named(rule->category, NULL, name) || is_named(rule->category, rule->part, name))
            return true;
    return false;
}

bool hp_is_hidden(const struct hp_profile *p, const char *category) {
    const struct hp_traits *traits = hp_traits_of(category);
    return traits->native_only && !hp_has_kind(p, HP_NATIVE) &&
           !(traits->shown_by && hp_interned(&p->strings, hp_str(traits->shown_by)) != HP_NONE);
}

void hp_select(const struct hp_profile *p, const struct hp_rules *rules, const char *what,
               hp_ids *found) {
    if (!hp_is_category(rules, what)) {
        for (hp_function_id f = 0; f < p->functions.len; f++)
            if (hp_is_function(p, f) && hp_function_fits(p, f, what))
                HP_PUSH(*found, f);
        return;
    }
    struct hp_matcher *matcher = hp_matcher_new(p);
    hp_classification classified = hp_classify(p, matcher, rules);
    HP_EACH (members, classified)
        if (is_named(members->category, members->part, what))
            HP_EACH (f, members->functions)
                HP_PUSH(*found, *f);
    hp_classification_free(&classified);
    hp_matcher_free(matcher);
}
