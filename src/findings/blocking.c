/* Leads from calls that wait inside a coroutine, which only the sampler can see. */
#include "findings/sources.h"
#include "model/marks.h"

/* Less than this is the odd read of a file, which every program has. */
enum { LEAST_NS = 20 * 1000 * 1000 };

struct blocked {
    hp_weight weight;

    /* The stack that waits longest: what the function calls there, first and last. */
    hp_weight longest;
    hp_function_id next, call;
};

/* The user's nearest frame; HP_ROOT if there is none, or if the wait is part of an import. */
static hp_node_id caller_of(const struct hp_diagnosis *d, hp_node_id n, hp_function_id *next) {
    const struct hp_profile *p = d->profile;
    for (; n != HP_ROOT; *next = p->nodes.at[n].function, n = p->nodes.at[n].parent) {
        hp_function_id f = p->nodes.at[n].function;
        if (hp_str_is(hp_name_of(p, f), "_find_and_load"))
            return HP_ROOT;
        if (d->context.standing[f] == HP_USERS && !d->context.packages_stand_in)
            break;
    }
    return n;
}

struct hp_lead hp_blocking_lead(const struct hp_profile *p, hp_function_id f, hp_weight weight) {
    /* Every other request waits as long, so it counts for more than its own share. */
    struct hp_lead lead = hp_lead_new(f, hp_cost_between(p, weight, weight, weight), HP_BLOCKS_LOOP,
                                      2 * hp_share(p, weight));
    lead.finding.kind = "blocking";
    return lead;
}

static void add_lead(struct hp_search *search, hp_function_id f, const struct blocked *blocked) {
    struct hp_lead lead = hp_blocking_lead(search->diagnosis->profile, f, blocked->weight);
    lead.finding.at.next = blocked->next;
    lead.call.callee = blocked->call == f ? HP_NONE : blocked->call;
    HP_PUSH(search->leads, lead);
}

void hp_leads_in_blocked_loops(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    uint32_t mark = hp_interned(&p->strings, hp_str(HP_MARK_BLOCKING));
    if (mark == HP_NONE)
        return;
    struct blocked *of = HP_NEW(struct blocked, p->functions.len);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        hp_function_id next = node->function;
        hp_node_id caller = p->functions.at[next].key.name == mark
                                ? caller_of(search->diagnosis, node->parent, &next)
                                : HP_ROOT;
        if (caller == HP_ROOT)
            continue;
        struct blocked *sum = &of[p->nodes.at[caller].function];
        sum->weight += node->total;
        if (node->total > sum->longest)
            *sum = (struct blocked){sum->weight, node->total, next,
                                    p->nodes.at[node->parent].function};
    }
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (of[f].weight >= LEAST_NS)
            add_lead(search, f, &of[f]);
    free(of);
}
