#include "export/export.h"

#define EXPORTERS(ROW)                                                                             \
    ROW(folded)                                                                                    \
    ROW(speedscope)                                                                                \
    ROW(pprof)                                                                                     \
    ROW(callgrind)                                                                                 \
    ROW(dot)                                                                                       \
    ROW(svg)                                                                                       \
    ROW(pstats)

#define DECLARE(name) extern const struct hp_exporter hp_##name##_exporter;
EXPORTERS(DECLARE)

#define ADDRESS(name) &hp_##name##_exporter,
static const struct hp_exporter *const exporters[] = {EXPORTERS(ADDRESS)};

const struct hp_exporter *hp_exporter_at(size_t index) {
    return index < HP_COUNT(exporters) ? exporters[index] : NULL;
}

const struct hp_exporter *hp_exporter_named(const char *name) {
    for (size_t i = 0; i < HP_COUNT(exporters); i++)
        if (strcmp(exporters[i]->name, name) == 0)
            return exporters[i];
    return NULL;
}

/* Rounding would lose percentages and fractional counts, so they are counted in millionths. */
static void choose_unit(struct hp_exporting *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    bool whole = true;
    HP_EACH (function, p->functions)
        whole = whole && !(function->self > floor(function->self)) &&
                !(function->total > floor(function->total));
    e->scale = whole || hp_is_timed(p) || p->total > 1e7 ? 1 : 1e6;
    e->unit = hp_format("%s%s",
                        hp_is_timed(p) ? "nano"
                        : e->scale > 1 ? "micro"
                                       : "",
                        p->measure.unit);
}

static bool can_write(const struct hp_exporter *format, const struct hp_exporting *e,
                      struct hp_error *err) {
    if (format->needs_stacks && e->diagnosis->profile->total <= 0)
        return hp_fail(err, "%s: no cost was recorded, or the filters left none", e->title);
    if (format->needs_stacks && !e->stacks.profile)
        return hp_fail(err,
                       "%s: has neither own times nor callers, so %s has no stacks to hold; "
                       "--to dot and --to pstats can list its functions",
                       e->title, format->name);
    if (format->needs_integers && e->diagnosis->profile->total * e->scale >= 0x1p62)
        return hp_fail(err, "%s: the total is too large for %s's integers", e->title, format->name);
    return true;
}

static void warn_of_losses(const struct hp_exporter *format, const struct hp_exporting *e,
                           hp_warnings *warnings) {
    const struct hp_profile *p = e->diagnosis->profile;
    if (format->needs_stacks && hp_stacks_caveat(&e->stacks))
        hp_warn(warnings, hp_stacks_estimated(&e->stacks) ? "estimated-stacks" : "partial", "%s",
                hp_stacks_caveat(&e->stacks));
    if (!format->needs_stacks && !hp_evidence(p)->shows_all)
        hp_warn(warnings, "partial",
                "the input has no whole stacks or call times, so inclusive "
                "costs are lower bounds");
    if (format == &hp_pstats_exporter && !hp_is_timed(p))
        hp_warn(warnings, "unit-lost",
                "pstats readers will call these numbers seconds; they are %s", p->measure.unit);
}

bool hp_export(const struct hp_exporter *format, struct hp_exporting e, hp_warnings *warnings,
               struct hp_error *err) {
    if (format->needs_stacks)
        e.stacks = hp_stacks_of(e.diagnosis);
    choose_unit(&e);
    bool ok = can_write(format, &e, err);
    if (ok) {
        warn_of_losses(format, &e, warnings);
        format->write(&e);
    }
    hp_stacks_free(&e.stacks);
    free(e.unit);
    return ok;
}
