/* The words for each finding. */
#include "report/pickle/pickle.h"
#include "words/phrase.h"

struct wording {
    const struct hp_anatomy *a;
    const struct hp_finding *finding;
    const struct hp_pickle_node *node;
    const char *type;
    struct hp_phrase count, where;
};

static char *repeated_strings(const struct wording *w) {
    const char *example = w->a->steps.strings.at[w->node->example].at;
    return hp_format("%s%s %s stored again in full (%s%s%s). Pickle shares a string only when it "
                     "is the same object: pass them through sys.intern, or a dict of those seen.",
                     w->a->repeats_missed ? "At least " : "", w->count.at,
                     w->finding->count == 1 ? "string is" : "strings are", w->where.at,
                     *example ? ", such as " : "", example);
}

static char *repeated_objects(const struct wording *w) {
    static const char *const advice[] = {
        [HP_IMMUTABLE_VALUES] = "They cannot change, so it is safe to use one for all: pass them "
                                "through a dict of those seen.",
        [HP_OWN_CLASS] =
            "If the class is your own, use one instance for all. Don't do this if your "
            "code changes one of them afterwards: the change would show in all.",
        [HP_MUTABLE_VALUES] =
            "They can change, so keep them separate as they are. If your code "
            "never changes them, make them immutable (tuples, a frozen dataclass) "
            "and then use one for all.",
        [HP_LIBRARY_OBJECTS] = "A library may change them or their parts, so keep them separate. "
                               "Store only the fields that you need, as plain data without them.",
    };
    return hp_format("%s%s %s %s equal to one stored before (%s). %s",
                     w->a->repeats_missed ? "At least " : "", w->count.at, w->type,
                     w->finding->count == 1 ? "object is" : "objects are", w->where.at,
                     advice[w->finding->sharing]);
}

static char *numbers_in_list(const struct wording *w) {
    unsigned width = hp_packed_width(w->node), order = (unsigned)__builtin_ctz(width);
    int code =
        w->node->type == HP_T_FLOAT ? 'd' : (w->node->own.magnitude & 1 ? "bhiq" : "BHIQ")[order];
    return hp_format(
        "%s numbers are stored one by one (%s), and each becomes an object on "
        "loading. Keep them in array.array('%c') or numpy, which pickle as one block%s. "
        "Don't do this if they must stay a list, as for JSON: converting at every dump can cost "
        "more time than it saves.",
        w->count.at, w->where.at, code,
        w->finding->saves_bytes ? "" : ": faster, though no smaller");
}

static char *numpy_scalars(const struct wording *w) {
    return hp_format("%s numpy scalars are stored one by one, each as a function call (%s). Keep "
                     "them in an array, or use .tolist() or .item() in place of list() and "
                     "indexing.",
                     w->count.at, w->where.at);
}

static char *old_protocol(const struct wording *w) {
    unsigned protocol = w->a->oldest_protocol;
    return hp_format(
        "Protocol %u %s. Dump with protocol=5. Don't do this if a Python before 3.8 must load it.",
        protocol,
        protocol == 0  ? "writes numbers and bytes as text, and is the slowest to load"
        : protocol < 3 ? "writes bytes as text, and spends up to 5 bytes on numbering "
                         "each object"
                       : "spends up to 5 bytes on numbering each object");
}

static char *code_object(const struct wording *w) {
    bool one = w->finding->count == 1;
    return hp_format("%s %s stored by value (%s), taking %s with everything %s. Bytecode loads "
                     "only on the Python version that wrote it. Define %s in an importable module, "
                     "and pass data as arguments.",
                     w->count.at, one ? "function or class is" : "functions or classes are",
                     w->where.at, hp_bytes((double)w->finding->bytes).at,
                     one ? "it captures" : "they capture", one ? "it" : "them");
}

static char *risky_global(const struct wording *w) {
    const struct hp_pickle_global *global = &w->a->names.globals.at[w->finding->global];
    return hp_format("Loading %s %s, which %s. Load this file only if you trust its source.",
                     global->calls ? "calls" : "looks up",
                     hp_global_name(&w->a->names, w->finding->global).at, global->risk);
}

static struct hp_phrase whereabouts(const struct hp_anatomy *a, const struct hp_finding *finding) {
    enum { WIDEST_PATH = 100 };
    const struct hp_amounts *own = &a->nodes.at[finding->node].own;
    uint64_t here = finding->kind <= HP_REPEATED_OBJECTS ? own->repeats : own->count;
    hp_buffer path = {0};
    hp_node_path(a, finding->node, &path);
    struct hp_phrase fitted = hp_fit(hp_buffer_str(&path), WIDEST_PATH);
    free(path.at);
    return here == finding->count ? hp_phrase("at %s", fitted.at)
                                  : hp_phrase("%s at %s", hp_count((double)here).at, fitted.at);
}

char *hp_finding_message(const struct hp_anatomy *a, const struct hp_finding *finding) {
    static char *(*const writers[])(const struct wording *) = {
        repeated_strings, repeated_objects, numbers_in_list, numpy_scalars,
        old_protocol,     code_object,      risky_global};
    const struct hp_pickle_node *node = &a->nodes.at[finding->node];
    struct wording w = {a,
                        finding,
                        node,
                        hp_type_name(&a->names, node->type).at,
                        hp_count((double)finding->count),
                        whereabouts(a, finding)};
    return writers[finding->kind](&w);
}
