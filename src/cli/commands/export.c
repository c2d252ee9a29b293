#include "export/export.h"
#include "cli/commands/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "export/graph.h"
#include "report/sections.h"

#include <unistd.h>

static const char *format_names(void) {
    const struct cli_option *option;
    for (size_t i = 0; (option = cli_option_at(i)); i++)
        if (strcmp(option->name, "to") == 0)
            return option->value;
    return "";
}

static bool open_output(struct cli_output *out, const struct cli_args *args, bool binary,
                        struct hp_error *err) {
    if (!cli_output_open(out, args, err))
        return false;
    if (!binary || !isatty(fileno(out->view.out)))
        return true;
    cli_output_close(out, false, err);
    return hp_fail_usage(err, "--to %s is binary and would garble the terminal; give -o FILE",
                         args->to);
}

static bool export_graph(const struct cli_args *args, struct hp_loaded *loaded,
                         struct hp_error *err) {
    const struct hp_filter *filter = &args->filter;
    if (args->profile >= 0 || filter->commands.len || filter->focus.len || filter->ignore.len)
        return hp_fail_usage(err, "--to graph keeps all of every profile; use --profile, --comm, "
                                  "--focus and --ignore when you read the graph");
    struct cli_output out;
    if (!cli_load(args, args->operands.at, args->operands.len, loaded, err) ||
        !open_output(&out, args, true, err))
        return false;
    hp_write_graph(out.view.out, loaded);
    return cli_output_close(&out, true, err);
}

static char *list_profiles(const struct hp_analysis *analysis) {
    hp_buffer list = {0};
    for (size_t i = 0; i < analysis->diagnoses.len; i++) {
        const struct hp_measure *measure = &analysis->diagnoses.at[i].profile->measure;
        hp_buffer_printf(
            &list, "%s%zu is %s %s (%s)", i ? ", " : "", i + 1, hp_method_name(measure->method),
            measure->event ? measure->event : measure->unit, hp_evidence_name(measure->evidence));
    }
    return list.at;
}

static const struct hp_diagnosis *choose(const struct cli_args *args, struct hp_analysis *analysis,
                                         struct hp_error *err) {
    const struct hp_diagnosis *d = hp_main_diagnosis(analysis);
    size_t count = analysis->diagnoses.len;
    bool joined = d == analysis->joined;
    char *list = list_profiles(analysis);
    if (args->profile == 0 || args->profile > (long)count) {
        hp_fail_usage(err, "--profile %ld: there is no such profile; %s", args->profile, list);
        d = NULL;
    } else if (args->profile > 0) {
        d = &analysis->diagnoses.at[args->profile - 1];
    } else if (joined && count > 2) {
        hp_warn(&analysis->warnings, "profiles-left-out",
                "only two profiles are joined in this export; --profile N picks one: %s", list);
    } else if (!joined && count > 1) {
        hp_warn(&analysis->warnings, "profiles-left-out",
                "only profile %td is exported; --profile N picks another: %s",
                d - analysis->diagnoses.at + 1, list);
    }
    free(list);
    return d;
}

static bool export_profile(const struct cli_args *args, const struct hp_exporter *format,
                           struct cli_inputs *inputs, struct hp_error *err) {
    struct cli_args without_source = *args;
    without_source.analysis.find_sites = false;
    if (!cli_analyze(&without_source, args->operands.at, args->operands.len, inputs, err))
        return false;
    const struct hp_diagnosis *d = choose(args, inputs->analysis, err);
    struct cli_output out;
    if (!d || !open_output(&out, args, format->binary, err))
        return false;
    struct hp_phrase title = hp_name_inputs(&inputs->loaded);
    struct hp_exporting e = {
        .out = out.view.out, .diagnosis = d, .title = title.at, .limit = args->limit};
    return cli_output_close(&out, hp_export(format, e, &inputs->analysis->warnings, err), err);
}

int cli_export(const struct cli_args *args, struct hp_error *err) {
    struct cli_inputs inputs = {0};
    const struct hp_exporter *format = args->to ? hp_exporter_named(args->to) : NULL;
    bool ok;
    if (format)
        ok = export_profile(args, format, &inputs, err);
    else if (!args->to)
        ok = hp_fail_usage(err, "export needs --to %s", format_names());
    else if (strcmp(args->to, "graph") == 0)
        ok = export_graph(args, &inputs.loaded, err);
    else
        ok = hp_fail_usage(err, "--to %s: choose from %s", args->to, format_names());
    if (ok)
        cli_say_warnings(args, cli_warnings(&inputs));
    cli_inputs_clear(&inputs);
    return ok ? HP_OK : (int)err->status;
}
