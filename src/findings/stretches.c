/* Leads from coroutines that compute for long without awaiting, which only the sampler can see. */
#include "findings/sources.h"
#include "model/marks.h"

struct held {
    double count;
    hp_weight weight;
    bool in_request;
    hp_frame_id frame; /* the line that has most of it */
};

struct places {
    const struct hp_profile *p;
    struct hp_map first; /* the frames of each name and line */
    hp_frame_id *next;
};

static struct places index_places(const struct hp_profile *p) {
    struct places places = {p, .next = hp_new_ids(p->frames.len)};
    for (hp_frame_id id = 0; id < p->frames.len; id++) {
        const struct hp_frame *frame = &p->frames.at[id];
        if (frame->function == HP_NONE) /* no stack has it */
            continue;
        uint32_t *first = hp_map_at(
            &places.first, hp_pair(p->functions.at[frame->function].key.name, frame->line));
        places.next[id] = *first;
        *first = id;
    }
    return places;
}

/* A filter may have shortened the frame's file. */
static hp_frame_id frame_at(const struct places *places, const struct hp_calls_key *key) {
    const struct hp_profile *p = places->p;
    uint32_t name = hp_interned(&p->strings, hp_counts_text(&p->counts, key->name));
    hp_frame_id id =
        name == HP_NONE ? HP_NONE : hp_map_get(&places->first, hp_pair(name, key->line));
    while (id != HP_NONE && !hp_str_ends(hp_counts_text(&p->counts, key->file),
                                         hp_file_of(p, p->frames.at[id].function).at))
        id = places->next[id];
    return id;
}

static struct held *add_up(const struct hp_profile *p) {
    struct held *of = HP_NEW(struct held, p->functions.len);
    hp_weight *of_frame = HP_NEW(hp_weight, p->frames.len);
    struct places places = index_places(p);
    HP_EACH (row, p->counts.stretches) {
        struct hp_str path = hp_counts_text(&p->counts, row->key.path), name;
        enum hp_request_kind kind;
        bool in_request = hp_path_next_request(&path, &kind, &name);
        hp_frame_id frame = frame_at(&places, &row->key);
        if (frame == HP_NONE || (in_request && kind == HP_BEFORE_SERVING))
            continue;
        struct held *sum = &of[p->frames.at[frame].function];
        of_frame[frame] += row->lasted_ns;
        *sum = (struct held){
            sum->count + row->count, sum->weight + row->lasted_ns, sum->in_request || in_request,
            sum->weight > 0 && of_frame[sum->frame] >= of_frame[frame] ? sum->frame : frame};
    }
    hp_map_free(&places.first);
    free(places.next);
    free(of_frame);
    return of;
}

/* For each node, its time and that of the nodes beneath it, without waiting. */
static hp_weight *computing_times(const struct hp_profile *p) {
    hp_weight *times = HP_NEW(hp_weight, p->nodes.len);
    for (hp_node_id n = (hp_node_id)p->nodes.len - 1; n != HP_ROOT; n--) {
        const struct hp_node *node = &p->nodes.at[n];
        bool waits = hp_glob(HP_MARK_WAITING "|" HP_MARK_GIL "|" HP_MARK_BLOCKING "|" HP_MARK_AWAIT,
                             hp_name_of(p, node->function));
        times[n] += waits ? 0 : node->self;
        times[node->parent] += times[n];
    }
    return times;
}

/* The function that has most of the line's work, or HP_NONE. */
static hp_function_id main_callee(const struct hp_profile *p, const hp_weight *times,
                                  hp_frame_id line) {
    hp_weight *of = HP_NEW(hp_weight, p->functions.len), all = 0;
    hp_function_id best = HP_NONE;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        all += node->frame == line ? times[n] : 0;
        if (node->parent == HP_ROOT || p->nodes.at[node->parent].frame != line)
            continue;
        of[node->function] += times[n];
        best = best == HP_NONE || of[node->function] > of[best] ? node->function : best;
    }
    best = best != HP_NONE && of[best] > all / 2 ? best : HP_NONE;
    free(of);
    return best;
}

/* Only in the user's coroutine can the work be handed over. Outside requests, a single stretch is
 * the program setting itself up. */
static bool is_worth_a_lead(const struct hp_diagnosis *d, hp_function_id f,
                            const struct held *held) {
    return d->context.standing[f] == HP_USERS && !d->context.packages_stand_in &&
           held->count >= (held->in_request ? 1 : 2) &&
           hp_share(d->profile, held->weight) >= HP_LEAST_FINDING;
}

void hp_leads_in_stretches(struct hp_search *search) {
    const struct hp_profile *p = search->diagnosis->profile;
    if (!p->counts.stretches.len || p->nodes.len < 2)
        return;
    struct held *of = add_up(p);
    hp_weight *times = computing_times(p);
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        if (!is_worth_a_lead(search->diagnosis, f, &of[f]))
            continue;
        struct hp_lead lead = hp_blocking_lead(p, f, fmin(of[f].weight, p->functions.at[f].total));
        lead.stretches = of[f].count;
        lead.finding.at.line = p->frames.at[of[f].frame].line;
        lead.finding.at.next = lead.call.callee = main_callee(p, times, of[f].frame);
        HP_PUSH(search->leads, lead);
    }
    free(times);
    free(of);
}
