#include "analyze/requests/missed.h"

#include "model/path.h"

/* Calls outside requests are worth a warning from this many, and this part of those inside. */
enum { MANY_STRAYS = 10 };
static const double LARGE_PART = 0.25;

static const char stray_reason[] =
    "calls that may be a request's were made outside any, as in another process or after its end";

static bool is_about(const struct hp_doubt *doubt, struct hp_tally tally) {
    return strcmp(doubt->operation, HP_ANY_OPERATION) == 0 ||
           hp_tally_has(tally, hp_str(doubt->operation));
}

static double because(hp_names *why, const char *reason, double amount) {
    if (why && amount > 0)
        HP_PUSH(*why, reason);
    return amount;
}

static double lack_by_doubts(const hp_doubts *doubts, struct hp_tally tally, hp_names *why) {
    double lack = 0;
    HP_EACH (doubt, *doubts)
        if (is_about(doubt, tally))
            lack += because(why, doubt->reason, INFINITY);
    return lack;
}

static bool has_unsized(const hp_counted_sites *sites, struct hp_tally tally) {
    HP_EACH (site, *sites)
        if (site->sum.unsized > 0 && hp_tally_has(tally, hp_str(site->operation)))
            return true;
    return false;
}

double hp_may_lack(const struct hp_diagnosis *d, const struct hp_request *request,
                   struct hp_tally tally, hp_names *why) {
    const struct hp_counts *counts = &d->profile->counts;
    double lack = lack_by_doubts(&d->doubts.everywhere, tally, why);
    lack += lack_by_doubts(request ? &request->doubts : &d->doubts.of_run, tally, why);
    if (request && request->unended)
        lack += because(why, "a request began and never ended", INFINITY);
    if (tally.in_bytes && has_unsized(request ? &request->sites : &d->sites, tally))
        lack += because(why, "some payloads have an unknown size", INFINITY);
    bool known = hp_is_standard_operation(tally.operations[0]);
    HP_EACH (row, counts->operations) {
        if (!hp_tally_has(tally, hp_counts_text(counts, row->name)))
            continue;
        known = true;
        double bytes = row->stray.unsized > 0 ? INFINITY : row->stray.bytes;
        if (request && request->kind != HP_BEFORE_SERVING)
            lack += because(why, stray_reason, tally.in_bytes ? bytes : row->stray.calls);
    }
    return known ? lack : because(why, "the recording has no operation of that name", INFINITY);
}

bool hp_may_lack_requests(const struct hp_diagnosis *d) {
    HP_EACH (doubt, d->doubts.everywhere)
        if (strcmp(doubt->operation, HP_ANY_OPERATION) == 0)
            return true;
    return false;
}

static void warn_of(hp_warnings *warnings, struct hp_str operations, const char *reason) {
    if (hp_str_has(operations, HP_ANY_OPERATION))
        hp_warn(warnings, "missed-calls", "requests and calls may be missing: %s", reason);
    else
        hp_warn(warnings, "missed-calls", "%.*s calls may be missing: %s", HP_STR_ARG(operations),
                reason);
}

/* Rows with one reason are neighbours. The reader has warned of a file that is cut. */
static void take_recorded(struct hp_diagnosis *d, hp_warnings *warnings) {
    const struct hp_counts *counts = &d->profile->counts;
    hp_buffer operations = {0};
    HP_EACH (row, counts->missed) {
        struct hp_doubt doubt = {hp_counts_text(counts, row->operation).at,
                                 hp_counts_text(counts, row->reason).at};
        HP_PUSH(d->doubts.everywhere, doubt);
        hp_buffer_printf(&operations, "%s%s", operations.len ? " and " : "", doubt.operation);
        if (row + 1 < counts->missed.at + counts->missed.len && row[1].reason == row->reason)
            continue;
        if (strcmp(doubt.reason, HP_REASON_CUT) != 0)
            warn_of(warnings, hp_buffer_str(&operations), doubt.reason);
        operations.len = 0;
    }
    free(operations.at);
}

static void look_beside(struct hp_diagnosis *d, const struct hp_loaded *loaded,
                        hp_warnings *warnings) {
    static const char traced[] = "some processes were recorded by cProfile, which has no hooks";
    bool skipped = false, fell_back = false;
    HP_EACH (warning, loaded->warnings)
        skipped = skipped || strcmp(warning->id, "skipped-file") == 0;
    HP_EACH (p, loaded->profiles)
        fell_back = fell_back || (*p)->measure.method == HP_TRACED;
    if (skipped)
        HP_PUSH(d->doubts.everywhere, {HP_ANY_OPERATION, "a file was skipped"});
    if (fell_back) {
        HP_PUSH(d->doubts.everywhere, {HP_ANY_OPERATION, traced});
        warn_of(warnings, hp_str(HP_ANY_OPERATION), traced);
    }
}

/* Looks for samples of one operation where none of its calls was counted. */
struct search {
    struct hp_diagnosis *d;
    const char *operation;
    struct hp_interner names; /* numbered as the requests are */
    hp_ids around;
    bool *counted; /* by request, and then for the whole run */
};

static bool is_uncounted(struct search *s, hp_node_id n) {
    const struct hp_profile *p = s->d->profile;
    s->around.len = 0;
    for (; n != HP_ROOT; n = p->nodes.at[n].parent) {
        hp_function_id f = p->nodes.at[n].function;
        uint32_t id =
            hp_kind_of(p, f) == HP_LABEL ? hp_interned(&s->names, hp_name_of(p, f)) : HP_NONE;
        if (id != HP_NONE)
            HP_PUSH(s->around, id);
    }
    return !s->counted[s->around.len ? s->around.at[0] : s->d->requests.len];
}

static bool add_once(hp_doubts *doubts, struct hp_doubt doubt) {
    if (doubts->len && doubts->at[doubts->len - 1].operation == doubt.operation)
        return false;
    HP_PUSH(*doubts, doubt);
    return true;
}

static void doubt_node(struct search *s, hp_function_id f, hp_warnings *warnings) {
    const struct hp_profile *p = s->d->profile;
    hp_buffer name = {0};
    if (hp_kind_of(p, f) == HP_BUILTIN)
        hp_builtin_name(p, f, &name);
    else
        hp_buffer_printf(&name, "%s in %.*s", hp_name_of(p, f).at,
                         HP_STR_ARG(hp_path_place(hp_file_of(p, f)).relative));
    char *reason = hp_format("samples show %.*s running where no %s call was counted",
                             HP_STR_ARG(hp_buffer_str(&name)), s->operation);
    struct hp_doubt doubt = {s->operation, hp_keep(&s->d->doubts.reasons, hp_str(reason)).at};
    HP_EACH (id, s->around)
        add_once(&s->d->requests.at[*id].doubts, doubt);
    if (add_once(&s->d->doubts.of_run, doubt))
        warn_of(warnings, hp_str(s->operation), reason);
    free(reason);
    free(name.at);
}

static void search_category(struct search *s, const struct hp_traits *traits,
                            hp_warnings *warnings) {
    const struct hp_profile *p = s->d->profile;
    hp_ids functions = {0};
    hp_match_any(s->d->matcher, &traits->performs, &functions);
    bool *performs = HP_NEW(bool, p->functions.len);
    HP_EACH (f, functions)
        performs[*f] = true;
    s->operation = traits->operation;
    const hp_requests *requests = &s->d->requests;
    for (size_t i = 0; i <= requests->len; i++)
        s->counted[i] = hp_tally_of(i < requests->len ? &requests->at[i].sites : &s->d->sites,
                                    hp_calls_tally(hp_str(s->operation))) > 0;
    for (hp_node_id n = 1; n < p->nodes.len;) {
        const struct hp_node *node = &p->nodes.at[n];
        if (performs[node->function] && node->total > 0 && is_uncounted(s, n))
            doubt_node(s, node->function, warnings);
        n = performs[node->function] ? node->end : n + 1;
    }
    free(performs);
    free(functions.at);
}

static void find_uncounted(struct hp_diagnosis *d, hp_warnings *warnings) {
    struct search s = {.d = d, .counted = HP_NEW(bool, d->requests.len + 1)};
    HP_EACH (request, d->requests)
        hp_intern(&s.names, request->name);
    HP_EACH (category, d->categories)
        if (category->traits->operation)
            search_category(&s, category->traits, warnings);
    hp_interner_free(&s.names);
    free(s.around.at);
    free(s.counted);
}

static void warn_of_strays(const struct hp_diagnosis *d, hp_warnings *warnings) {
    const struct hp_counts *counts = &d->profile->counts;
    HP_EACH (row, counts->operations) {
        if (row->stray.calls < MANY_STRAYS || !d->requests.len)
            continue;
        double inside = 0;
        HP_EACH (calls, counts->calls)
            if (calls->key.operation == row->name && hp_counts_text(counts, calls->key.path).len)
                inside += calls->sum.calls;
        if (row->stray.calls >= inside * LARGE_PART)
            hp_warn(warnings, "missed-calls", "requests may lack some %s calls: %.0f %s",
                    hp_counts_text(counts, row->name).at, row->stray.calls, stray_reason);
    }
}

void hp_find_doubts(struct hp_diagnosis *d, const struct hp_loaded *loaded, hp_warnings *warnings) {
    if (!(d->profile->traits & HP_HAS_COUNTS))
        return;
    take_recorded(d, warnings);
    look_beside(d, loaded, warnings);
    find_uncounted(d, warnings);
    warn_of_strays(d, warnings);
}
