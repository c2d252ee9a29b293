#include "findings/findings.h"

#include "analyze/source/site.h"
#include "base/sort.h"
#include "findings/advice.h"
#include "findings/own_code.h"
#include "findings/sources.h"
#include "findings/wording.h"

static int by_score(const void *left, const void *right) {
    const struct hp_function_finding *a = &((const struct hp_lead *)left)->finding,
                                     *b = &((const struct hp_lead *)right)->finding;
    int order = HP_ORDER(b->score, a->score);
    order = order ? order : HP_ORDER(a->at.function, b->at.function);
    return order ? order : strcmp(a->kind, b->kind);
}

static bool is_worth_adding(const struct hp_profile *p, const hp_leads *chosen,
                            const struct hp_function_finding *finding) {
    HP_EACH (earlier, *chosen)
        if (earlier->finding.at.function == finding->at.function)
            return false;
    if (!chosen->len)
        return finding->at.cost.value > 0;
    return chosen->len < HP_MOST_FINDINGS &&
           finding->score >= chosen->at[0].finding.score * HP_WORTH_ADDING &&
           hp_share(p, finding->at.cost.value) >= HP_LEAST_FINDING;
}

/* People add up rows, so a finding says when it is proven to share its time with an earlier one. */
static size_t find_overlap(const struct hp_diagnosis *d, const struct hp_lead *lead,
                           const hp_leads *chosen) {
    const struct hp_function_set *set = &lead->set;
    for (size_t i = 0; i < chosen->len; i++) {
        const struct hp_function_set *other = &chosen->at[i].set;
        hp_weight earlier = chosen->at[i].finding.at.cost.value, own = lead->finding.at.cost.value;
        hp_weight shared = fmax(hp_set_within(set, other).low, hp_set_within(other, set).low);
        /* The two functions' time, less what is in neither finding, is what the findings share. */
        hp_weight either = set->cost.high + other->cost.high - shared;
        const struct hp_category *c = lead->finding.category;
        bool same = c && c == chosen->at[i].finding.category;
        if (earlier + own - either >= fmin(earlier, own) / 4 ||
            earlier + own > (same ? c->set.cost.high : d->profile->total) * 1.02)
            return i + 1;
    }
    return 0;
}

static bool is_first_of_category(const hp_leads *chosen, const struct hp_category *c) {
    HP_EACH (earlier, *chosen)
        if (earlier->finding.category == c)
            return false;
    return c != NULL;
}

/* The heaviest line on which the function stands beneath the stacks' roots, calling `next` or
 * running itself. */
static uint32_t executing_line(const struct hp_profile *p, const struct hp_function_cost *row) {
    hp_weight *of_frame = HP_NEW(hp_weight, p->frames.len);
    hp_frame_id best = HP_NONE;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n],
                             *at = row->next == HP_NONE ? node : &p->nodes.at[node->parent];
        if (at->function != row->function || (row->next != HP_NONE && node->function != row->next))
            continue;
        of_frame[at->frame] += row->next == HP_NONE ? node->self : node->total;
        if (best == HP_NONE || of_frame[at->frame] > of_frame[best])
            best = at->frame;
    }
    free(of_frame);
    return best == HP_NONE ? 0 : p->frames.at[best].line;
}

static void find_lines(const struct hp_search *search, struct hp_lead *lead) {
    const struct hp_profile *p = search->diagnosis->profile;
    struct hp_function_finding *finding = &lead->finding;
    const struct hp_category *c = finding->category;
    const struct hp_function_cost *row = c ? hp_row_of(&c->origins, finding->at.function) : NULL;
    row = row || !c ? row : hp_row_of(&c->blame, finding->at.function);
    bool leads_there = row && row->cost.value >= finding->at.cost.value / 2;
    finding->at.next = leads_there ? row->next : finding->at.next;
    if (!lead->stretches)
        finding->at.line = leads_there ? row->line : executing_line(p, &finding->at);
    struct hp_function_cost *rows[] = {&finding->at, &finding->your_code};
    for (size_t i = 0; search->options->find_sites && i < HP_COUNT(rows); i++)
        rows[i]->site = hp_site_new(p, rows[i]->function, rows[i]->next, rows[i]->line,
                                    &search->options->source_roots);
    if (lead->only_calls && finding->at.site && finding->at.site->only_mentions) {
        hp_site_free(finding->at.site); /* the calls, which are the point, are made elsewhere */
        finding->at.site = NULL;
    }
}

static hp_weight busy_time(const struct hp_diagnosis *d) {
    const struct hp_category *idle = hp_idle_category(d);
    return d->profile->total - (idle ? idle->set.cost.value : 0);
}

/* Imports are paid once. Unless they are most of the run, a longer run would dilute them. */
static void discount_start_up(struct hp_search *search) {
    const struct hp_category *imports = search->work.imports;
    hp_weight busy = busy_time(search->diagnosis);
    HP_EACH (lead, search->leads)
        if (imports && lead->finding.category == imports && imports->set.cost.value < busy / 2)
            lead->finding.score /= 3;
}

static bool has_a_lead(const struct hp_search *search) {
    hp_weight busy = busy_time(search->diagnosis);
    HP_EACH (lead, search->leads)
        if (lead->finding.at.cost.value >= busy * HP_LEAST_FINDING)
            return true;
    return false;
}

static void gather_leads(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    bool has_functions = p->measure.method != HP_IMPORTS; /* and not modules */
    bool has_callers = has_functions && hp_evidence(p)->shows_all && hp_has_kind(p, HP_PYTHON);
    if (has_callers) {
        hp_leads_in_your_code(search);
        hp_leads_in_libraries(search);
        hp_leads_in_blocked_loops(search);
        hp_leads_in_stretches(search);
    } else if (has_functions) {
        hp_leads_in_rows(search);
    }
    hp_leads_in_categories(search);
    if (!has_a_lead(search) && p->edges.len && hp_has_kind(p, HP_PYTHON))
        hp_leads_in_any_package(search);
    if (!search->leads.len && has_callers)
        hp_leads_in_rows(search);
    discount_start_up(search);
    HP_SORT(search->leads, by_score);
    hp_lead_in_waiting(search);
    HP_SORT(search->leads, by_score);
}

/* The chosen leads borrow their sets. */
static hp_leads choose(struct hp_search *search) {
    hp_leads chosen = {0};
    HP_EACH (lead, search->leads) {
        if (!is_worth_adding(search->diagnosis->profile, &chosen, &lead->finding))
            continue;
        if (!lead->set.profile)
            lead->set = hp_set_of(&search->work, lead->finding.at.function);
        lead->overlaps = find_overlap(search->diagnosis, lead, &chosen);
        lead->finding.first_of_category = is_first_of_category(&chosen, lead->finding.category);
        HP_PUSH(chosen, *lead);
    }
    return chosen;
}

static void find_in(struct hp_diagnosis *d, const struct hp_analysis_options *options) {
    if (d->profile->measure.method == HP_STORED || !(d->profile->total > 0))
        return;
    struct hp_search search = {d, options, hp_work_new(d, NULL), {0}};
    gather_leads(&search);
    hp_leads chosen = choose(&search);
    hp_attach_advice(d, &chosen);
    HP_EACH (lead, chosen) {
        find_lines(&search, lead);
        if (lead->reason == HP_IN_OWN_CODE)
            hp_study_own_code(d, &options->rules, lead);
        hp_word_finding(d, lead);
        HP_PUSH(d->findings, lead->finding);
    }
    free(chosen.at);
    HP_EACH (lead, search.leads)
        hp_set_free(&lead->set);
    free(search.leads.at);
    hp_work_free(&search.work);
}

void hp_find(struct hp_analysis *analysis, const struct hp_analysis_options *options) {
    HP_EACH (d, analysis->diagnoses)
        find_in(d, options);
}
