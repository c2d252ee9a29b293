#include "pickle/findings.h"

#include "base/sort.h"
#include "pickle/sharing.h"
#include "pickle/tree/value.h"

enum {
    /* A saving is worth a mention from this many bytes, and this part of the file. */
    LEAST_BYTES = 64,
    LEAST_PART = 100,
    MOST_REPEATED_TYPES = 3,
    LONG_LIST = 64,
    MANY_NUMBERS = 500,
    MANY_SCALARS = 16,
    ARRAY_HEADER_BYTES = 20,
};

const char *hp_finding_id(enum hp_finding_kind kind) {
    static const char *const ids[] = {"repeated-strings", "repeated-objects", "numbers-in-list",
                                      "numpy-scalars",    "old-protocol",     "code-object",
                                      "risky-global"};
    return ids[kind];
}

static uint64_t excess(uint64_t bytes, uint64_t needed) {
    return bytes > needed ? bytes - needed : 0;
}

/* Adds a node's part to a finding, which points at the node with the most bytes. */
static void include(const struct hp_anatomy *a, struct hp_finding *finding, uint32_t node,
                    uint64_t count, uint64_t saves_bytes) {
    finding->count += count;
    finding->bytes += a->nodes.at[node].total_bytes;
    finding->saves_bytes += saves_bytes;
    const struct hp_pickle_node *best = &a->nodes.at[finding->node], *other = &a->nodes.at[node];
    if (!finding->node ||
        (finding->kind <= HP_REPEATED_OBJECTS ? other->own.repeat_bytes > best->own.repeat_bytes
                                              : other->total_bytes > best->total_bytes))
        finding->node = node;
}

static bool is_worthwhile(const struct hp_anatomy *a, uint64_t bytes) {
    return bytes >= LEAST_BYTES && bytes >= a->bytes / LEAST_PART;
}

static int compare_findings(const void *left, const void *right) {
    const struct hp_finding *a = left, *b = right;
    if (a->saves_bytes != b->saves_bytes)
        return HP_ORDER(b->saves_bytes, a->saves_bytes);
    return a->kind != b->kind ? HP_ORDER(a->kind, b->kind)
                              : HP_ORDER(hp_pair(a->node, a->global), hp_pair(b->node, b->global));
}

/* One finding for strings, and one for each of the main types that repeat in their own right
 * rather than as parts of something repeated. */
static void find_repeats(struct hp_anatomy *a, const struct hp_node_sharing *judged) {
    struct hp_finding *by_type = HP_NEW(struct hp_finding, a->names.types.len);
    uint64_t *outer_bytes = HP_NEW(uint64_t, a->names.types.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_amounts *own = &a->nodes.at[n].own;
        if (!own->repeats || judged[n].is_internal)
            continue;
        uint32_t type = a->nodes.at[n].type == HP_T_BYTES ? HP_T_STR : a->nodes.at[n].type;
        by_type[type].kind = type == HP_T_STR ? HP_REPEATED_STRINGS : HP_REPEATED_OBJECTS;
        bool stands_alone = type == HP_T_STR || judged[a->nodes.at[n].parent].is_internal;
        outer_bytes[type] += stands_alone ? own->repeat_bytes : own->outer_repeat_bytes;
        include(a, &by_type[type], n, own->repeats,
                hp_node_is_within(a, n, type) ? own->outer_repeat_bytes : own->repeat_bytes);
        if (judged[n].sharing > by_type[type].sharing)
            by_type[type].sharing = judged[n].sharing;
    }
    for (size_t type = 0; type < a->names.types.len; type++)
        if (type != HP_T_STR && is_worthwhile(a, outer_bytes[type]))
            HP_PUSH(a->findings, by_type[type]);
    HP_SORT(a->findings, compare_findings);
    if (a->findings.len > MOST_REPEATED_TYPES)
        a->findings.len = MOST_REPEATED_TYPES;
    if (is_worthwhile(a, outer_bytes[HP_T_STR]))
        HP_PUSH(a->findings, by_type[HP_T_STR]);
    free(outer_bytes);
    free(by_type);
}

unsigned hp_packed_width(const struct hp_pickle_node *node) {
    if (node->type == HP_T_FLOAT)
        return sizeof(double);
    uint64_t bits = node->own.magnitude;
    if (node->type != HP_T_INT || bits == HP_HUGE_INTEGER)
        return 0;
    bits >>= !(bits & 1); /* with no negative number, an unsigned type will do */
    return bits >> 32 ? 8 : bits >> 16 ? 4 : bits >> 8 ? 2 : 1;
}

static bool is_item(const struct hp_anatomy *a, const struct hp_pickle_node *node) {
    uint32_t container = a->nodes.at[node->parent].type;
    return (container == HP_T_LIST || container == HP_T_TUPLE) &&
           hp_str_is(a->steps.strings.at[node->step], "[*]");
}

static void find_number_lists(struct hp_anatomy *a, const struct hp_node_sharing *judged) {
    uint64_t *others = HP_NEW(uint64_t, a->nodes.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        others[node->parent] += hp_packed_width(node) ? 0 : node->own.count + node->own.references;
    }
    struct hp_finding finding = {.kind = HP_NUMBERS_IN_LIST};
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        uint64_t lists = a->nodes.at[node->parent].own.count, count = node->own.count;
        if (!judged[n].is_internal && hp_packed_width(node) && is_item(a, node) &&
            count >= lists * LONG_LIST && others[node->parent] <= count / LEAST_PART)
            include(a, &finding, n, count,
                    excess(node->own.bytes,
                           count * hp_packed_width(node) + lists * ARRAY_HEADER_BYTES));
    }
    if (finding.count >= MANY_NUMBERS && is_worthwhile(a, finding.bytes))
        HP_PUSH(a->findings, finding);
    free(others);
}

static void find_numpy_scalars(struct hp_anatomy *a) {
    struct hp_finding finding = {.kind = HP_NUMPY_SCALARS};
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        const struct hp_pickle_type *type = &a->names.types.at[node->type];
        /* In a list they can become one array; elsewhere each still needs an opcode. */
        if (type->traits & HP_NUMPY_SCALAR)
            include(
                a, &finding, n, node->own.count,
                excess(node->own.bytes, node->own.count * (type->item_bytes + !is_item(a, node))));
    }
    if (finding.count >= MANY_SCALARS && is_worthwhile(a, finding.bytes))
        HP_PUSH(a->findings, finding);
}

/* What a function captured would still have to be sent, so only the code itself is saved. */
static void find_code(struct hp_anatomy *a) {
    struct hp_finding finding = {.kind = HP_CODE_OBJECT};
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        if (node->type < HP_T_CODE || node->type > HP_T_CLASS || !node->own.count)
            continue;
        if (!hp_node_is_within(a, n, HP_T_CODE) && !hp_node_is_within(a, n, HP_T_FUNCTION) &&
            !hp_node_is_within(a, n, HP_T_CLASS))
            include(a, &finding, n, node->own.count, 0);
        finding.saves_bytes += node->own.bytes;
    }
    if (finding.count)
        HP_PUSH(a->findings, finding);
}

void hp_find_savings(struct hp_anatomy *a) {
    struct hp_node_sharing *judged = hp_judge_sharing(a);
    find_repeats(a, judged);
    find_number_lists(a, judged);
    free(judged);
    find_numpy_scalars(a);
    find_code(a);
    if (a->old_streams)
        HP_PUSH(a->findings, {.kind = HP_OLD_PROTOCOL,
                              .count = a->old_streams,
                              .bytes = a->bytes,
                              .saves_bytes = a->old_protocol_bytes});
    for (uint32_t id = 0; id < a->names.globals.len; id++) {
        const struct hp_pickle_global *global = &a->names.globals.at[id];
        if (global->risk && global->uses)
            HP_PUSH(a->findings, {.kind = HP_RISKY_GLOBAL, .count = global->uses, .global = id});
    }
    HP_SORT(a->findings, compare_findings);
}
