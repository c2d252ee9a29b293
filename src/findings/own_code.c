#include "findings/own_code.h"

#include "advice/evidence.h"
#include "advice/text.h"
#include "analyze/source/files.h"
#include "python/call.h"

/* A step of a loop that takes less than this is not walking through a long list. */
enum { SLOW_STEP_NS = 3000 };

/* The function's most frequent call shows how many steps its loops take at least. */
static bool has_slow_steps(const struct hp_profile *p, const struct hp_lead *lead) {
    double steps = 0;
    HP_EACH (f, lead->set.members) {
        steps = fmax(steps, p->functions.at[*f].calls);
        HP_EACH_CALLEE (edge, p, *f)
            steps = fmax(steps, edge->calls);
    }
    return !hp_is_timed(p) || lead->finding.at.cost.value >= steps * SLOW_STEP_NS;
}

static void replace(char **text, struct hp_str by) {
    free(*text);
    *text = hp_str_copy(by);
}

static bool take_scan(void *context, struct hp_reply *r, struct hp_error *err) {
    (void)err;
    struct hp_site *site = context;
    site->line = (uint32_t)hp_reply_number(r);
    site->others = (uint32_t)hp_reply_number(r);
    replace(&site->code, hp_reply_text(r));
    replace(&site->facts, hp_reply_text(r));
    replace(&site->argument, hp_reply_text(r));
    return true;
}

static void find_scan(const struct hp_function_cost *at) {
    hp_buffer source = {0};
    if (hp_read_python_source(at->site->path, &source)) {
        struct hp_arguments arguments = {0};
        hp_pass_bytes(&arguments, "data", hp_buffer_str(&source));
        hp_pass_integer(&arguments, "line", at->site->line);
        hp_pass_flag(&arguments, "executing", at->line != 0);
        hp_python_call("list_scans", "find", &arguments, take_scan, at->site,
                       &(struct hp_error){0});
    }
    free(source.at);
}

/* Rules speak of a category and its main call, so the function stands for both. */
static void advise(const struct hp_diagnosis *d, const struct hp_rules *rules,
                   struct hp_lead *lead) {
    struct hp_function_cost call = lead->finding.at;
    call.naming = HP_CAUSE;
    struct hp_category own = {
        .name = lead->finding.kind,
        .traits = hp_traits_in(rules, lead->finding.kind),
        .set = lead->set,
        .blame = {&call, 1, 1},
        .outer_calls = NAN,
        .calls = NAN,
    };
    own.set.cost = call.cost;
    struct hp_subject subject = {d, &own, false};
    const struct hp_advice_rule *rule;
    for (size_t i = 0; (rule = hp_advice_rule_at(rules, i)); i++) {
        struct hp_evidence_found found = {0};
        if (rule->text && strcmp(rule->category, own.name) == 0 &&
            hp_advice_applies(rule, &subject, &found))
            HP_PUSH(lead->finding.advice, {.id = rule->id,
                                           .text = hp_advice_text(&subject, rule->text),
                                           .unsafe = rule->avoid,
                                           .measured = rule->measured,
                                           .saves = found.saves});
        free(found.functions.at);
    }
}

void hp_study_own_code(const struct hp_diagnosis *d, const struct hp_rules *rules,
                       struct hp_lead *lead) {
    const struct hp_function_cost *at = &lead->finding.at;
    if (!at->site || at->site->changed || hp_is_module(d->profile, at->function) ||
        !has_slow_steps(d->profile, lead))
        return;
    find_scan(at);
    advise(d, rules, lead);
}
