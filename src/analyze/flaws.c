#include "analyze/flaws.h"

#include "analyze/requests/flaws.h"
#include "model/path.h"

/* Shares of the total from which a flaw is worth a warning. */
static const double MOSTLY = 0.5, MUCH_BROKEN = 0.2, MUCH_UNRESOLVED = 0.2, OVER_TOTAL = 1.05;

/* Tracing costs some hundred nanoseconds a call, so calls this short are mostly overhead. */
enum { SHORT_CALL_NS = 1000, MANY_CALLS = 100000 };

static bool contradicts_itself(const struct hp_diagnosis *d) {
    HP_EACH (category, d->categories)
        if (category->set.inconsistent)
            return true;
    HP_EACH (function, d->profile->functions)
        if (function->total > d->profile->total * OVER_TOTAL + d->profile->rounding)
            return true;
    return false;
}

static void warn_about_times(const struct hp_diagnosis *d, hp_warnings *warnings) {
    if (d->profile->traits & HP_THREADS_MIXED)
        hp_warn(warnings, "threads-mixed",
                "from Python 3.12 cProfile puts all threads on one stack, so shares and callers "
                "are rough; hotpickle record -o run -- app.py keeps them apart, as does py-spy");
    if (!(d->profile->traits & HP_ESTIMATED) && contradicts_itself(d))
        hp_warn(warnings, "inconsistent-times",
                "some times in this profile exceed its total or their callers', so shares are "
                "rough; hotpickle record gives exact stacks");
}

static const char *way_to_everything(const struct hp_profile *p) {
    if (p->measure.method == HP_TRACED)
        return "pass the file from python -m cProfile -o app.prof";
    if (p->measure.method == HP_SAMPLED && hp_evidence(p)->has_stacks)
        return "pass the file from pyinstrument -r pyisession -o app.pyisession app.py";
    if (p->measure.method == HP_SAMPLED && p->measure.event && hp_has_kind(p, HP_NATIVE))
        return "pass the output of perf script";
    return p->measure.method == HP_SAMPLED
               ? "pass whole stacks, such as the profiler's folded output"
               : "record with hotpickle record -- app.py";
}

static void warn_about_rows(const struct hp_profile *p, hp_warnings *warnings) {
    if (!(p->traits & HP_PARTIAL))
        return;
    hp_weight listed = 0;
    HP_EACH (row, p->rows)
        listed += row->self;
    char *extent = !p->rows.len || isnan(listed) || listed >= p->total
                       ? hp_format("%s", "")
                       : hp_format(" (%.0f%% of own time)", floor(hp_share(p, listed) * 100));
    hp_warn(warnings, "partial",
            "only part of the profile is listed%s; for exact shares and callers, %s", extent,
            way_to_everything(p));
    free(extent);
}

static void warn_about_waiting(const struct hp_diagnosis *d, hp_warnings *warnings) {
    const struct hp_category *wait = hp_idle_category(d);
    if (wait && !d->requests.len && hp_share(d->profile, wait->set.cost.value) >= MOSTLY)
        hp_warn(warnings, "mostly-waiting",
                "most of this recording is waiting; --ignore wait shows the rest%s",
                d->profile->input_count > 1 || d->profile->traits & HP_HAS_COUNTS
                    ? ""
                    : "; if the work is in other threads or processes, use "
                      "hotpickle record or py-spy record --subprocesses");
}

static void warn_about_overhead(const struct hp_diagnosis *d, hp_warnings *warnings) {
    const struct hp_profile *p = d->profile;
    double calls = 0;
    HP_EACH (function, p->functions)
        calls += fmax(function->calls, 0);
    if (p->measure.method == HP_TRACED && hp_is_timed(p) && hp_leading_category(d) &&
        calls >= MANY_CALLS && p->total / calls < SHORT_CALL_NS)
        hp_warn(warnings, "call-overhead",
                "cProfile inflates call-heavy code, so a share is no promise of a speed-up; "
                "hotpickle record gives truer shares");
}

static const char *way_to_whole_stacks(const struct hp_profile *p) {
    if (p->traits & HP_DEPTH_CAPPED)
        return p->traits & HP_UNWOUND ? "a limit above perf's 127 frames: sudo sysctl "
                                        "kernel.perf_event_max_stack=1024, "
                                        "and perf script --max-stack 1024"
                                      : "DD_PROFILING_MAX_FRAMES=500";
    return hp_has_kind(p, HP_PYTHON)
               ? "py-spy record --native -f raw -o app.folded -- python app.py, or "
                 "perf record -g on a Python built with -fno-omit-frame-pointer"
               : "perf record --call-graph dwarf,32768 -F 99 -- COMMAND";
}

static void warn_about_native(const struct hp_profile *p, const struct hp_context *context,
                              bool paired, hp_warnings *warnings) {
    hp_weight unresolved = hp_unresolved_weight(p), evaluating = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (context->roles[f] == HP_EVALUATION)
            evaluating = fmax(evaluating, fmax(p->functions.at[f].total, p->functions.at[f].self));
    }
    bool has_python = hp_has_kind(p, HP_PYTHON);
    if (hp_evidence(p)->has_stacks && !(p->traits & HP_PARTIAL) &&
        hp_share(p, context->lost) >= MUCH_BROKEN)
        hp_warn(
            warnings, "broken-stacks",
            "%.0f%% of the stacks are cut or broken, so shares may be far too low; record with: "
            "%s",
            hp_share(p, context->lost) * 100, way_to_whole_stacks(p));
    if (hp_share(p, unresolved) >= MUCH_UNRESOLVED)
        hp_warn(warnings, "unresolved-symbols",
                "%.0f%% of own time is at addresses with no symbol; install debug symbols (Debian: "
                "apt install python3-dbg) and record again",
                hp_share(p, unresolved) * 100);
    if (evaluating > 0 && !has_python && !paired)
        hp_warn(warnings, "no-python-frames",
                "perf alone cannot name the Python callers; to get both sides, use: hotpickle "
                "record --native -o run -- app.py");
}

void hp_warn_about_flaws(const struct hp_diagnosis *d, bool paired, hp_warnings *warnings) {
    warn_about_times(d, warnings);
    warn_about_rows(d->profile, warnings);
    warn_about_waiting(d, warnings);
    warn_about_native(d->profile, &d->context, paired, warnings);
    warn_about_overhead(d, warnings);
    hp_warn_about_coroutines(d->profile, warnings);
    const struct hp_category *verdict = hp_leading_category(d);
    if (d->origins_in_packages && verdict && verdict->origins.len)
        hp_warn(warnings, "app-unknown",
                "no file here is plainly your code, so the nearest functions outside the "
                "standard library stand in for it; name your package or directory with --app");
}
