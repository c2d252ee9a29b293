/* What fills a pickle, worked out from its opcodes. Nothing in it is imported, called or loaded. */
#ifndef HP_PICKLE_ANATOMY_H
#define HP_PICKLE_ANATOMY_H

#include "base/buffer.h"
#include "base/limits.h"
#include "base/warning.h"
#include "pickle/names.h"
#include "pickle/opcode.h"

/* What is known about a set of values. Sums of these stay meaningful. */
struct hp_amounts {
    uint64_t count;              /* stored here */
    uint64_t references;         /* stored elsewhere and referred to from here */
    uint64_t bytes;              /* without what they hold */
    uint64_t repeats;            /* equal to one stored before */
    uint64_t repeat_bytes;       /* what references in their place would save */
    uint64_t outer_repeat_bytes; /* the same, of those not inside another repeat */
    uint64_t magnitude;          /* integers: the bits in use, with the sign in the lowest */
};

void hp_amounts_add(struct hp_amounts *to, const struct hp_amounts *more);

/* The values of one type at one path. Node 0 is the file; a parent has the smaller id. */
struct hp_pickle_node {
    uint32_t parent, type;
    uint32_t step; /* in `steps`: "$", ".items", "[*]" */
    struct hp_amounts own;
    uint64_t total_bytes;
    uint32_t example;      /* in `steps`: one of the repeated strings, or 0 */
    uint32_t dtype, shape; /* of arrays, in `steps`; 0 for other values, HP_NONE if they differ */
};

struct hp_type_row {
    uint32_t type;
    uint64_t count, self_bytes, total_bytes;
};

struct hp_path_row {
    uint32_t node; /* the heaviest at this path */
    uint32_t id, parent_id;
    uint64_t count, bytes;
};

/* In the order of their ids in hp_finding_id. */
enum hp_finding_kind {
    HP_REPEATED_STRINGS,
    HP_REPEATED_OBJECTS,
    HP_NUMBERS_IN_LIST,
    HP_NUMPY_SCALARS,
    HP_OLD_PROTOCOL,
    HP_CODE_OBJECT,
    HP_RISKY_GLOBAL,
};

/* Whether equal objects may become one, from the safest case to the least safe. */
enum hp_sharing {
    HP_IMMUTABLE_VALUES,
    HP_OWN_CLASS,       /* if nothing changes them */
    HP_MUTABLE_VALUES,  /* only once they are made immutable */
    HP_LIBRARY_OBJECTS, /* never: the library may change them */
};

struct hp_finding {
    enum hp_finding_kind kind;
    enum hp_sharing sharing; /* HP_REPEATED_OBJECTS */
    uint64_t count, bytes;   /* of the values concerned */
    uint64_t saves_bytes;    /* an estimate; findings can overlap */
    uint32_t node;           /* where most of it is, or 0 */
    uint32_t global;         /* HP_RISKY_GLOBAL: which */
};

/* What would make the interpreter's own unpickler slow, large or unsafe; see pickle/vet.h. */
struct hp_hazard {
    uint64_t amount, offset;
};

struct hp_anatomy {
    const char *container; /* "joblib", "npy", "torch-zip", "torch-legacy", "zip" or NULL */
    uint64_t bytes, streams, opcodes;
    unsigned protocol, oldest_protocol;
    uint64_t old_streams;        /* whose protocol is old although their writer had a choice */
    uint64_t old_protocol_bytes; /* what protocol 4 or 5 would save */
    uint64_t buffers, persistent_ids;
    uint64_t trailing_bytes; /* after the last pickle, and not one themselves */
    uint64_t unread_members; /* of a zip archive */
    bool python2;            /* has Python 2's 8-bit strings */
    bool shares_memo;        /* later pickles refer to objects of earlier ones */
    bool padded;             /* the trailing bytes are as in a shelf, with further pickles */
    bool repeats_missed;     /* too many distinct values to remember them all */
    uint64_t depth;
    struct hp_hazard memo_index, key_size, extension;

    struct hp_names_table names;
    struct hp_interner steps;
    HP_VEC(struct hp_pickle_node) nodes;

    /* Largest first. */
    HP_VEC(struct hp_type_row) types;
    HP_VEC(struct hp_path_row) paths;
    hp_ids globals;
    HP_VEC(struct hp_finding) findings;
};

/* Starts with node 0 alone. */
struct hp_anatomy *hp_anatomy_new(void);
void hp_anatomy_free(struct hp_anatomy *a);

/* Once the nodes are complete. */
void hp_add_up_totals(struct hp_anatomy *a);

/* Lists types, paths and globals. Most values of a store are only added up, and need none. */
void hp_build_tables(struct hp_anatomy *a);

/* Sets `out` to the node's path, such as "$.items[*].name". */
void hp_node_path(const struct hp_anatomy *a, uint32_t node, hp_buffer *out);

/* Sets `out` to its class without the module, and for arrays such as "float64[20, 300]". */
void hp_describe_node(const struct hp_anatomy *a, uint32_t node, hp_buffer *out);

/* The child of that step and type, or HP_NONE. */
uint32_t hp_node_child(const struct hp_anatomy *a, uint32_t node, const char *step, uint32_t type);

/* True when the node lies within a value of that type. */
bool hp_node_is_within(const struct hp_anatomy *a, uint32_t node, uint32_t type);

/* Warns about bytes that the tree cannot explain, or that are not in the file. */
void hp_warn_about_pickle(const struct hp_anatomy *a, const char *path, hp_warnings *warnings);

#endif
