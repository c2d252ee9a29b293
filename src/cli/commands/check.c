#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "compare/budget_counts.h"
#include "report/report.h"
#include "rules/classify.h"

typedef HP_VEC(struct hp_budget) budget_list;

/* A budget on the command line replaces the configuration's for the same quantity. */
static bool is_overridden(const budget_list *budgets, size_t typed, const struct hp_budget *later) {
    if (budgets->len < typed)
        return false;
    for (const struct hp_budget *budget = budgets->at; typed--; budget++)
        if (strcmp(budget->what, later->what) == 0 && budget->quantity == later->quantity &&
            budget->growth == later->growth && strcmp(budget->unit, later->unit) == 0)
            return true;
    return false;
}

static bool parse_budgets(const struct cli_args *args, budget_list *budgets, struct hp_error *err) {
    HP_EACH (text, args->budgets) {
        struct hp_budget budget;
        bool ok = hp_parse_budget(*text, &budget, err);
        if (ok && !is_overridden(budgets, args->typed_budgets, &budget))
            HP_PUSH(*budgets, budget);
        else
            free(budget.what);
        if (!ok)
            return false;
    }
    return budgets->len ||
           hp_fail_usage(err, "check needs a budget: --max deepcopy=10%%, or max in the "
                              "configuration file");
}

static void warn_undecided(const struct cli_args *args, const struct hp_outcome *outcome,
                           hp_warnings *warnings) {
    const char *text = outcome->budget->text;
    struct hp_phrase measured = hp_measured_in_words(outcome);
    if (outcome->is_new)
        hp_warn(warnings, "undecided", "%s: %s", text, measured.at);
    else if (outcome->why)
        hp_warn(warnings, "undecided", "%s: %s, since %s", text, measured.at, outcome->why);
    else if (outcome->budget->growth && args->baselines.len > 1)
        hp_warn(warnings, "undecided", "%s: %s, which may be no more than the baselines differ",
                text, measured.at);
    else
        hp_warn(warnings, "undecided", "%s: this input only shows %s; %s would decide", text,
                measured.at,
                hp_is_hidden(outcome->profile, outcome->budget->what)
                    ? "hotpickle record --native"
                    : "a profile with whole stacks");
}

static int write_outcomes(const struct cli_args *args, struct cli_inputs *inputs,
                          const hp_outcomes *outcomes, struct hp_error *err) {
    struct cli_output out;
    if (!cli_output_open(&out, args, err))
        return (int)err->status;
    int status = HP_OK;
    HP_EACH (outcome, *outcomes) {
        const char *text = outcome->budget->text;
        if (outcome->result == HP_UNDECIDED &&
            (outcome->is_new || !hp_repeats_reason(outcomes, outcome)))
            warn_undecided(args, outcome, &inputs->analysis->warnings);
        if (outcome->result != HP_EXCEEDED)
            continue;
        status = HP_OVER_BUDGET;
        /* A log should say why the job failed even when the result goes elsewhere. */
        struct hp_phrase message =
            hp_phrase("%s is exceeded: %s", text, hp_measured_in_words(outcome).at);
        if (out.path || args->format == HP_HTML)
            cli_say("%s", message.at);
        if (args->format == HP_HTML)
            hp_warn(&inputs->analysis->warnings, "over-budget", "%s", message.at);
    }
    hp_write_check(&out.view, inputs->analysis, outcomes);
    bool written = cli_output_close(&out, true, err);
    cli_say_warnings(args, &inputs->analysis->warnings);
    return written ? status : (int)err->status;
}

static bool check_budget(const struct hp_check *check, const struct hp_budget *budget,
                         hp_outcomes *outcomes, struct hp_error *err) {
    if (budget->growth && !check->baseline_count)
        return hp_fail_usage(err, "--max %s limits growth, which needs --baseline", budget->text);
    return (hp_limits_counts(check, budget) ? hp_check_counts : hp_check_budget)(check, budget,
                                                                                 outcomes, err);
}

int cli_check(const struct cli_args *args, struct hp_error *err) {
    size_t count = args->baselines.len;
    struct cli_inputs inputs = {0}, *baselines = HP_NEW(struct cli_inputs, count);
    const struct hp_analysis **analyses = HP_NEW(const struct hp_analysis *, count);
    budget_list budgets = {0};
    hp_outcomes outcomes = {0};
    bool ok = parse_budgets(args, &budgets, err) &&
              cli_analyze(args, args->operands.at, args->operands.len, &inputs, err);
    for (size_t i = 0; ok && i < count; i++) {
        ok = cli_analyze(args, &args->baselines.at[i], 1, &baselines[i], err);
        analyses[i] = baselines[i].analysis;
        if (ok)
            hp_warnings_adopt(&inputs.analysis->warnings, &analyses[i]->warnings, "baseline");
    }
    struct hp_check check = {inputs.analysis, analyses, count, &args->analysis, args->normalize};
    HP_EACH (budget, budgets)
        ok = ok && check_budget(&check, budget, &outcomes, err);
    int status = ok ? write_outcomes(args, &inputs, &outcomes, err) : (int)err->status;

    HP_EACH (budget, budgets)
        free(budget->what);
    free(budgets.at);
    hp_outcomes_free(&outcomes);
    for (size_t i = 0; i < count; i++)
        cli_inputs_clear(&baselines[i]);
    free(baselines);
    free(analyses);
    cli_inputs_clear(&inputs);
    return status;
}
