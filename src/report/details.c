#include "report/details.h"

#include "analyze/work.h"
#include "report/sections.h"
#include "rules/plumbing.h"

enum { CALLERS = 2, INSIDE = 3, PATH_STEPS = 4 };

static void write_caller(const struct hp_view *view, const char *label, const struct hp_profile *p,
                         const struct hp_function_cost *caller, bool with_code) {
    const struct hp_site *site = caller->site;
    bool unproven = caller->naming == HP_POSSIBLE;
    hp_item(view, label, HP_PLAIN, "%s%s %s", unproven ? "perhaps " : "",
            hp_title(p, caller->function, site ? site->line : caller->line).at,
            hp_cost_in_words(p, caller->cost).at);
    if (with_code)
        hp_write_site(view, "", site);
}

/* Returns the first function that was named as the user's, or HP_NONE. */
static hp_function_id write_callers(const struct hp_view *view, const struct hp_diagnosis *d,
                                    const struct hp_category *c) {
    const char *label = "called by";
    for (size_t i = 0; i < hp_rows_shown(view, c->blame.len, CALLERS); i++) {
        const struct hp_function_cost *caller = &c->blame.at[i];
        /* A caller that is the user's own is listed once, below. */
        if (caller->naming != HP_UNNAMED && !hp_row_of(&c->origins, caller->function)) {
            write_caller(view, label, d->profile, caller, !c->origins.len);
            label = "";
        }
    }
    hp_function_id first = HP_NONE;
    for (size_t i = 0; i < hp_rows_shown(view, c->origins.len, CALLERS); i++) {
        const struct hp_function_cost *origin = &c->origins.at[i];
        if (origin->naming == HP_UNNAMED)
            continue;
        label = first != HP_NONE                     ? ""
                : d->context.yours[origin->function] ? "your code"
                                                     : "started in";
        write_caller(view, label, d->profile, origin, true);
        first = first == HP_NONE ? origin->function : first;
    }
    return first;
}

/* The proven callers above the origin: they tell which use of a shared helper is the costly one.
 * `wanted` is by function, or NULL for all. */
static void write_path(const struct hp_view *view, const struct hp_category *c,
                       hp_function_id origin, const bool *wanted) {
    const struct hp_profile *p = c->set.profile;
    const struct hp_function_cost *start =
        origin == HP_NONE ? c->path.at : hp_row_of(&c->path, origin);
    hp_buffer line = {0};
    for (size_t i = start ? (size_t)(start - c->path.at) + 1 : c->path.len, steps = 0;
         i < c->path.len && steps < PATH_STEPS; i++) {
        const struct hp_function_cost *step = &c->path.at[i];
        if (hp_kind_of(p, step->function) == HP_BUILTIN || hp_is_unresolved(p, step->function) ||
            hp_name_of(p, step->function).at[0] == '<' || (wanted && !wanted[step->function]))
            continue;
        hp_buffer_printf(&line, "%s%s", steps++ ? " < " : "",
                         hp_fit(hp_str(hp_short_name(p, step->function).at), 40).at);
        if (step->cost.low < c->path.at[i - 1].cost.low * 0.95)
            hp_buffer_printf(&line, " %s", hp_cost_in_words(p, step->cost).at);
    }
    if (line.len && strcmp(line.at, "main") != 0)
        hp_item(view, "via", HP_PLAIN, "%s", line.at);
    free(line.at);
}

static void write_inside(const struct hp_view *view, const struct hp_category *c, double least) {
    const struct hp_profile *p = c->set.profile;
    size_t left = hp_rows_shown(view, c->inside.len, INSIDE);
    hp_buffer line = {0};
    HP_EACH (row, c->inside) {
        if (!left || row->cost.value < c->set.cost.value * least)
            break;
        if (row->repeats || (c->parts.len && c->set.is_member[row->function]))
            continue;
        bool body = hp_is_module(p, row->function);
        bool placed = hp_kind_of(p, row->function) == HP_PYTHON;
        struct hp_phrase name = body     ? hp_module_name(p, row->function)
                                : placed ? hp_title(p, row->function, 0)
                                         : hp_fit(hp_str(hp_short_name(p, row->function).at), 40);
        hp_buffer_printf(&line, "%s%s %s", line.len ? ", " : "", name.at,
                         hp_cost_in_brief(p, row->cost).at);
        if (row == c->inside.at && row->calls > 1)
            hp_buffer_printf(&line, " in %s calls", hp_count(row->calls).at);
        left--;
    }
    if (line.len)
        hp_item(view, "inside", HP_PLAIN, "%s", line.at);
    free(line.at);
}

static void write_native(const struct hp_view *view, const struct hp_profile *p, const char *of,
                         const hp_native_shares *shares) {
    hp_buffer line = {0};
    for (size_t i = 0; i < hp_rows_shown(view, shares->len, INSIDE + 1); i++)
        hp_buffer_printf(&line, "%s%s %.0f%%", i ? ", " : "",
                         hp_fit(hp_name_of(p, shares->at[i].function), 40).at,
                         shares->at[i].fraction * 100);
    if (line.len)
        hp_item(view, "native", HP_PLAIN, "%s is %s", of, line.at);
    free(line.at);
}

static void write_combined(const struct hp_view *view, const struct hp_combined *row) {
    const struct hp_profile *native = row->native->profile;
    for (size_t i = 0; i < hp_rows_shown(view, row->builtins.len, 2); i++)
        write_native(view, native,
                     hp_short_name(row->python->profile, row->builtins.at[i].function).at,
                     &row->builtins.at[i].native);
    if (!row->builtins.len)
        write_native(view, native, row->in_python->name, &row->shares);
}

/* A finding in the user's code may reach the category through a library. */
static void write_entry(const struct hp_view *view, const struct hp_diagnosis *d,
                        const struct hp_category *c, const struct hp_function_finding *told) {
    const struct hp_function_cost *caller = hp_named(&c->blame, HP_CAUSE);
    if (caller && caller->function != told->at.function && hp_stands_for_category(told) &&
        !d->context.yours[caller->function] && hp_package_of(d->profile, caller->function).len &&
        !c->set.is_member[told->at.function])
        write_caller(view, "through", d->profile, caller, false);
}

void hp_write_details(const struct hp_view *view, const struct hp_analysis *analysis,
                      const struct hp_diagnosis *d, const struct hp_category *c,
                      const struct hp_function_finding *told) {
    if (told) {
        write_entry(view, d, c, told);
        write_path(view, c,
                   told->your_code.function != HP_NONE ? told->your_code.function
                                                       : told->at.function,
                   d->context.yours);
    } else {
        write_path(view, c, write_callers(view, d, c), NULL);
    }
    /* The rest describes the whole category. */
    if (told && (!hp_stands_for_category(told) || c->traits->finding))
        return;
    if (d->commands.len && hp_share(d->profile, d->commands.at[0].cost.value) < 0.9)
        hp_write_named_costs(view, "in", d->profile, &c->commands);
    hp_write_named_costs(view, "parts", d->profile, &c->parts);
    if (!told || !(c->traits->runs_modules || c->traits->idle))
        write_inside(view, c, told ? 0.2 : 0.1);
    if (!told || (c->nested.len && c->nested.at[0].cost.value >= c->set.cost.value * 0.1))
        hp_write_named_costs(view, "includes", d->profile, &c->nested);
    HP_EACH (row, analysis->combined)
        if (row->in_python == c)
            write_combined(view, row);
}
