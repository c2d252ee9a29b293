#include "analyze/requests/requests.h"

#include "base/sort.h"

struct finder {
    const struct hp_profile *p;
    const struct hp_context *context;
    hp_requests requests;
    struct hp_interner names; /* numbered as the requests are */
    hp_ids around;            /* the requests of one path or stack, each once */
    bool recurses;            /* the innermost of that path also lies further out */
};

static bool note_once(hp_ids *ids, uint32_t id) {
    HP_EACH (known, *ids)
        if (*known == id)
            return false;
    HP_PUSH(*ids, id);
    return true;
}

/* Fills `around`, and returns the innermost request, or HP_NONE. */
static uint32_t requests_of_path(struct finder *f, uint32_t path_id) {
    struct hp_str path = hp_counts_text(&f->p->counts, path_id), name;
    enum hp_request_kind kind;
    uint32_t id = HP_NONE;
    f->around.len = 0;
    while (hp_path_next_request(&path, &kind, &name)) {
        id = hp_intern(&f->names, name);
        if (id == f->requests.len)
            HP_PUSH(f->requests, {name, kind, .other.origin = HP_NONE});
        f->recurses = !note_once(&f->around, id);
    }
    return id;
}

static void count_requests(struct finder *f) {
    HP_EACH (label, f->p->counts.labels) {
        uint32_t id = requests_of_path(f, label->path);
        if (id == HP_NONE)
            continue;
        f->requests.at[id].count += label->count;
        f->requests.at[id].unended |=
            label->count == 0 && f->requests.at[id].kind != HP_BEFORE_SERVING;
        f->requests.at[id].lasted += f->recurses ? 0 : label->lasted_ns;
    }
}

static void count_calls(struct finder *f) {
    HP_EACH (row, f->p->counts.calls) {
        requests_of_path(f, row->key.path);
        HP_EACH (id, f->around)
            hp_add_to_sites(&f->requests.at[*id].sites, &f->p->counts, row);
    }
}

/* Fills `around`, and returns the user's nearest frame at or above the node. */
static hp_frame_id look_above(struct finder *f, hp_node_id n) {
    const struct hp_profile *p = f->p;
    hp_frame_id origin = HP_NONE;
    f->around.len = 0;
    for (; n != HP_ROOT; n = p->nodes.at[n].parent) {
        hp_function_id function = p->nodes.at[n].function;
        uint32_t id = hp_kind_of(p, function) == HP_LABEL
                          ? hp_interned(&f->names, hp_name_of(p, function))
                          : HP_NONE;
        if (id != HP_NONE)
            note_once(&f->around, id);
        else if (origin == HP_NONE && f->context->standing[function] == HP_USERS &&
                 !f->context->packages_stand_in)
            origin = p->nodes.at[n].frame;
    }
    return origin;
}

/* Weights by request and line, while one category is gone through. */
struct origins {
    struct hp_map index;
    HP_VEC(hp_weight) weights;
};

static void charge(struct hp_request_part *part, struct origins *origins, uint32_t request,
                   hp_frame_id origin, hp_weight weight) {
    part->weight += weight;
    if (origin == HP_NONE)
        return;
    uint32_t *id = hp_map_at(&origins->index, hp_pair(request, origin));
    if (*id == HP_NONE) {
        *id = (uint32_t)origins->weights.len;
        HP_PUSH(origins->weights, 0);
    }
    if ((origins->weights.at[*id] += weight) > part->origin_weight) {
        part->origin_weight = origins->weights.at[*id];
        part->origin = origin;
    }
}

static void free_origins(struct origins *origins) {
    hp_map_free(&origins->index);
    free(origins->weights.at);
}

static void weigh_category(struct finder *f, const struct hp_category *category, bool *covered) {
    struct origins origins = {0};
    HP_EACH (entry, category->set.entries) {
        const struct hp_node *node = &f->p->nodes.at[*entry];
        memset(covered + *entry, true, node->end - *entry);
        hp_frame_id origin = look_above(f, node->parent);
        HP_EACH (id, f->around) {
            __typeof__(f->requests.at->categories) *parts = &f->requests.at[*id].categories;
            if (!parts->len || parts->at[parts->len - 1].category != category)
                HP_PUSH(*parts, {category, .origin = HP_NONE});
            charge(&parts->at[parts->len - 1], &origins, *id, origin, node->total);
        }
    }
    free_origins(&origins);
}

static void weigh_requests(struct finder *f, const bool *covered) {
    struct origins origins = {0};
    for (hp_node_id n = 1; n < f->p->nodes.len; n++) {
        hp_weight self = f->p->nodes.at[n].self;
        if (self <= 0)
            continue;
        hp_frame_id origin = look_above(f, n);
        HP_EACH (id, f->around) {
            f->requests.at[*id].weight += self;
            f->requests.at[*id].inner += id > f->around.at ? self : 0;
            if (!covered[n])
                charge(&f->requests.at[*id].other, &origins, *id, origin, self);
        }
    }
    free_origins(&origins);
}

/* Of a request that was not counted, a filter can leave nothing to say. */
static void drop_unseen(hp_requests *requests) {
    size_t kept = 0;
    HP_EACH (r, *requests)
        if (!isnan(r->count) || r->weight > 0 || r->sites.len || r->categories.len)
            requests->at[kept++] = *r;
    requests->len = kept;
}

static int by_part(const void *left, const void *right) {
    const struct hp_request_part *a = left, *b = right;
    int order = HP_ORDER(b->weight, a->weight);
    return order ? order : strcmp(a->category->name, b->category->name);
}

static int by_time(const void *left, const void *right) {
    const struct hp_request *a = left, *b = right;
    int order = HP_ORDER(hp_request_time(b), hp_request_time(a));
    return order ? order : strcmp(a->name.at, b->name.at);
}

hp_requests hp_find_requests(const struct hp_profile *p, const struct hp_context *context,
                             const struct hp_category *categories, size_t category_count) {
    struct finder f = {.p = p, .context = context};
    if (!p->counts.labels.len || !hp_evidence(p)->has_stacks)
        return f.requests;
    count_requests(&f);
    count_calls(&f);
    bool *covered = HP_NEW(bool, p->nodes.len);
    for (size_t i = 0; i < category_count; i++)
        weigh_category(&f, &categories[i], covered);
    weigh_requests(&f, covered);
    drop_unseen(&f.requests);
    HP_EACH (r, f.requests) {
        HP_SORT(r->categories, by_part);
        hp_sort_sites(&r->sites);
    }
    HP_SORT(f.requests, by_time);
    free(covered);
    free(f.around.at);
    hp_interner_free(&f.names);
    return f.requests;
}

void hp_requests_free(hp_requests *requests) {
    HP_EACH (r, *requests) {
        free(r->sites.at);
        free(r->doubts.at);
        free(r->categories.at);
    }
    free(requests->at);
}

const struct hp_request *hp_request_named(const hp_requests *requests, struct hp_str name) {
    HP_EACH (r, *requests)
        if (hp_str_same(r->name, name))
            return r;
    return NULL;
}
