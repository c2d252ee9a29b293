/* The call graph that every input becomes.
 *
 * A reader adds stacks where its source has them, rows and edges where it has only those, and rows
 * alone otherwise. hp_profile_finish then orders everything and fills the derived fields; from
 * there on the profile is read-only. The profile owns its strings; everything else holds ids. */
#ifndef HP_MODEL_PROFILE_H
#define HP_MODEL_PROFILE_H

#include "base/intern.h"
#include "model/counts.h"

#include <math.h>

/* An amount in the profile's unit, except that time is kept in whole nanoseconds: sums of whole
 * numbers are exact, which makes merging associative. NAN, here and in counts, means unknown. */
typedef double hp_weight;

/* Readers refuse a single number above this, so that no sum can overflow. */
#define HP_MAX_WEIGHT 1e30

static inline hp_weight hp_weight_of_seconds(double seconds) {
    return rint(seconds * 1e9);
}

typedef uint32_t hp_string_id; /* 0 is the empty string */
typedef uint32_t hp_function_id;
typedef uint32_t hp_frame_id;
typedef uint32_t hp_node_id;

/* The empty stack. It has no frame and no function. */
enum { HP_ROOT = 0 };

enum hp_evidence { HP_STACKS, HP_EDGES, HP_FLAT };

enum hp_method {
    HP_TRACED,   /* every call timed: cProfile, profile, yappi */
    HP_SAMPLED,  /* perf, py-spy, flame graphs */
    HP_IMPORTS,  /* -X importtime */
    HP_LINES,    /* line_profiler */
    HP_RETAINED, /* tracemalloc */
    HP_STORED,   /* the bytes of a pickle */
};

/* What a profile measures, and how. Profiles merge only when all of it agrees. */
struct hp_measure {
    const char *unit;  /* "seconds", "samples", "bytes", "percent", "count" or an event's name */
    const char *event; /* perf's event, or NULL */
    enum hp_method method;
    enum hp_evidence evidence;
};

enum hp_kind {
    HP_PYTHON,
    HP_BUILTIN,
    HP_NATIVE,
    HP_KERNEL,
    HP_DATA,  /* a type in a pickle */
    HP_GROUP, /* a command, process or thread at the outer end of a stack; not a function */
    HP_GAP,   /* stands for frames that were lost; not a function */
    HP_LABEL, /* the request that a stack works for, at its outer end; not a function */
};

struct hp_function_key {
    hp_string_id name, file;
    hp_string_id module; /* the shared object's base name */
    uint32_t line;       /* of the definition; 0 when unknown */
    enum hp_kind kind;
};

struct hp_function {
    struct hp_function_key key;
    uint32_t row;    /* see hp_function_row */
    uint32_t family; /* see model/identity.h */
    bool scaled;     /* grafted from another profile, so its weights are estimates */

    /* Derived. With flat evidence, `total` is a lower bound. Recursion counts once. */
    hp_weight self, total;
    double calls, primitive_calls;
    uint32_t hot_line; /* the heaviest executing line, or 0 */
};

/* A function as it stands on a stack. */
struct hp_frame {
    hp_function_id function;
    uint32_t line;     /* the executing line, or 0 */
    hp_string_id step; /* in a pickle, the way here (".items"); in a profile of lines, the code */
    uint32_t inlined;  /* 1 when the compiler put this call inside the frame above it */
};

/* A distinct stack: its parent plus one frame. A parent always has the smaller id.
 * With flat evidence the nodes hold only some of the samples, each of them once. */
struct hp_node {
    hp_node_id parent;
    hp_frame_id frame;
    hp_weight self;

    /* Derived. Nodes are in preorder, so those beneath this one have the ids up to `end`. */
    hp_weight total;
    hp_function_id function;
    hp_node_id end;
};

/* A line of a table. Rows of one command may overlap in `total`, never in `self`. */
struct hp_row {
    hp_frame_id frame;
    hp_string_id command;
    hp_weight self, total;
    double calls, primitive_calls;
};

/* The callee's cost when called from the caller. A profile with nodes derives its edges. */
struct hp_edge {
    hp_function_id caller, callee;
    hp_weight self, total;
    double calls, primitive_calls;
};

enum hp_trait {
    HP_UNWOUND = 1,        /* a native unwinder made the stacks, so they can end early */
    HP_PARTIAL = 2,        /* only some of the rows or edges are listed */
    HP_ESTIMATED = 4,      /* the weights were worked out from edges, not recorded */
    HP_THREADS_MIXED = 8,  /* several threads fed one stack, so inclusive times are unsure */
    HP_HAS_COUNTS = 256,   /* from hotpickle's sampler, so what `counts` lacks did not happen */
    HP_DEPTH_CAPPED = 512, /* stacks end at perf's or Datadog's limit on their depth */
    HP_NEVER_IDLE = 1024,  /* of one block, which every wait in it holds up */
};

struct hp_family;

struct hp_profile {
    struct hp_measure measure;
    hp_weight total;    /* hp_add_sample keeps it for stacks; other readers add to it */
    double samples;     /* NAN until hp_count_samples is called */
    hp_weight rounding; /* how far the source may have rounded each number */
    hp_weight start_up; /* of a service, once it has been left out of the total */
    unsigned traits;
    uint32_t input_count;
    hp_string_id first_input; /* its path, or 0 */

    struct hp_interner strings;
    HP_VEC(struct hp_function) functions; /* finished: in order of name, file and line */
    HP_VEC(struct hp_frame) frames;
    HP_VEC(struct hp_node) nodes;
    HP_VEC(struct hp_row) rows;
    HP_VEC(struct hp_edge) edges; /* finished: in order of caller, then callee */
    struct hp_counts counts;

    /* Derived; read through HP_EACH_CALLER and HP_EACH_CALLEE. */
    uint32_t *first_out, *first_in;
    const struct hp_edge **incoming;

    /* For building only. */
    struct hp_interner function_index, frame_index;
    struct hp_map node_index, row_index, edge_index, family_index;
    struct hp_map key_index; /* for a reader: from the hash of its own key to a function */
    HP_VEC(struct hp_family) families;
};

/* Copies the measure's strings. */
struct hp_profile *hp_profile_new(struct hp_measure measure);
void hp_profile_free(struct hp_profile *p);

/* Each of these finds its item, or adds it with zero weight. */
hp_string_id hp_add_string(struct hp_profile *p, struct hp_str text);
hp_function_id hp_add_function(struct hp_profile *p, struct hp_function_key key);
hp_frame_id hp_add_frame(struct hp_profile *p, struct hp_frame frame);
hp_frame_id hp_add_group(struct hp_profile *p, struct hp_str name);
hp_frame_id hp_add_label(struct hp_profile *p, struct hp_str name);
hp_frame_id hp_add_gap(struct hp_profile *p);
hp_node_id hp_add_node(struct hp_profile *p, hp_node_id parent, hp_frame_id frame);

/* The pointers are valid until the next row or edge is added. */
struct hp_row *hp_add_row(struct hp_profile *p, hp_frame_id frame, hp_string_id command);
struct hp_edge *hp_add_edge(struct hp_profile *p, hp_function_id caller, hp_function_id callee);

/* The index of that edge, which stays valid until the profile is finished. */
static inline uint32_t hp_edge_id(struct hp_profile *p, hp_function_id caller,
                                  hp_function_id callee) {
    uint32_t *id = hp_map_at(&p->edge_index, hp_pair(caller, callee));
    if (*id == HP_NONE) {
        *id = (uint32_t)p->edges.len;
        HP_PUSH(p->edges, {.caller = caller, .callee = callee});
    }
    return *id;
}

/* The function's row with no line and no command, found without hashing. */
struct hp_row *hp_function_row(struct hp_profile *p, hp_function_id function);

static inline void hp_add_sample(struct hp_profile *p, hp_node_id stack, hp_weight weight) {
    p->nodes.at[stack].self += weight;
    if (p->measure.evidence == HP_STACKS)
        p->total += weight;
}

static inline void hp_count_samples(struct hp_profile *p, double count) {
    p->samples = isnan(p->samples) ? count : p->samples + count;
}

/* Puts the profile in an order that does not depend on how it was built, drops what nothing
 * refers to, and fills the derived fields. Ids change. */
void hp_profile_finish(struct hp_profile *p);

/* Borrowed: valid until the profile is freed. */
static inline struct hp_str hp_string(const struct hp_profile *p, hp_string_id id) {
    return p->strings.strings.at[id];
}

/* Its total, or its own cost where a table gives no more; never NAN. */
static inline hp_weight hp_least_total(const struct hp_function *function) {
    return fmax(fmax(function->total, function->self), 0);
}

static inline struct hp_str hp_name_of(const struct hp_profile *p, hp_function_id f) {
    return hp_string(p, p->functions.at[f].key.name);
}

static inline struct hp_str hp_file_of(const struct hp_profile *p, hp_function_id f) {
    return hp_string(p, p->functions.at[f].key.file);
}

static inline struct hp_str hp_module_of(const struct hp_profile *p, hp_function_id f) {
    return hp_string(p, p->functions.at[f].key.module);
}

static inline enum hp_kind hp_kind_of(const struct hp_profile *p, hp_function_id f) {
    return p->functions.at[f].key.kind;
}

/* The definition line, else the heaviest executing line, else 0. */
static inline uint32_t hp_line_of(const struct hp_profile *p, hp_function_id f) {
    const struct hp_function *function = &p->functions.at[f];
    return function->key.line ? function->key.line : function->hot_line;
}

/* False for groups, gaps, labels and the root's HP_NONE. */
static inline bool hp_is_function(const struct hp_profile *p, hp_function_id f) {
    return f != HP_NONE && hp_kind_of(p, f) < HP_GROUP;
}

/* False also where calls were not counted. */
static inline bool hp_recurses(const struct hp_profile *p, hp_function_id f) {
    return p->functions.at[f].calls > p->functions.at[f].primitive_calls;
}

/* Whose own time a node's is. An inlined frame's belongs to the real function around it, as in
 * perf's tables. */
static inline hp_function_id hp_real_function(const struct hp_profile *p, hp_node_id n) {
    const struct hp_node *node = &p->nodes.at[n];
    while (p->frames.at[node->frame].inlined &&
           hp_is_function(p, p->nodes.at[node->parent].function))
        node = &p->nodes.at[node->parent];
    return node->function;
}

static inline bool hp_is_timed(const struct hp_profile *p) {
    return strcmp(p->measure.unit, "seconds") == 0;
}

/* The weight in the profile's unit. */
static inline double hp_value(const struct hp_profile *p, hp_weight weight) {
    return hp_is_timed(p) ? weight / 1e9 : weight;
}

/* The weight as a fraction of the total, at most 1. */
static inline double hp_share(const struct hp_profile *p, hp_weight weight) {
    return isnan(weight) ? weight : p->total > 0 ? fmin(weight / p->total, 1) : 0;
}

const char *hp_evidence_name(enum hp_evidence evidence);
const char *hp_method_name(enum hp_method method);
const char *hp_kind_name(enum hp_kind kind);

/* Loop over a finished profile's edges out of, or into, a function. */
#define HP_EACH_CALLEE(edge, p, f)                                                                 \
    for (const struct hp_edge *(edge) = (p)->edges.at + (p)->first_out[f];                         \
         (edge) < (p)->edges.at + (p)->first_out[(f) + 1]; (edge)++)
#define HP_EACH_CALLER(edge, p, f)                                                                 \
    for (const struct hp_edge *const *in_ = (p)->incoming + (p)->first_in[f], *(edge);             \
         in_ < (p)->incoming + (p)->first_in[(f) + 1] && ((edge) = *in_, true); in_++)

/* Loops over the ids of a finished node's children. */
#define HP_EACH_CHILD(child, p, node)                                                              \
    for (hp_node_id child = (node) + 1; (child) < (p)->nodes.at[node].end;                         \
         (child) = (p)->nodes.at[child].end)

#endif
