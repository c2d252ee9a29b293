#include "analyze/native/graft.h"

#include "model/merge.h"
#include "model/path.h"
#include "rules/plumbing.h"

/* The rule turns "_pickle.Pickler.dump" into _pickle_Pickler_dump. These prefixes break it. */
static const char *const renamed[][2] = {
    {"builtins.", "builtin_"},      {"posix.", "os_"},
    {"str.", "unicode_"},           {"re.Pattern.", "_sre_SRE_Pattern_"},
    {"_struct.Struct.", "Struct_"}, {"_struct.", ""},
    {"cPickle.", "cpm_"},
};

/* cProfile does not see a call of a C object, so its time is the calling function's own. */
static const char *const hidden[][3] = {
    {"decoder.py", "raw_decode", "scanner_call|scan_once_unicode"},
    {"encoder.py", "iterencode", "encoder_call|encoder_listencode_obj"},
};

hp_ids hp_symbols_of(const struct hp_profile *python, hp_function_id f,
                     const struct hp_matcher *native) {
    hp_ids found = {0};
    for (size_t i = 0; i < HP_COUNT(hidden); i++)
        if (hp_str_is(hp_bare_name(python, f), hidden[i][1]) &&
            hp_str_is(hp_path_base(hp_file_of(python, f)), hidden[i][0]))
            hp_match(native, &(struct hp_pattern){.name = hidden[i][2]}, &found);
    if (hp_kind_of(python, f) != HP_BUILTIN)
        return found;
    hp_buffer name = {0};
    hp_builtin_name(python, f, &name);
    struct hp_str rest = hp_buffer_str(&name);
    const char *prefix = "";
    for (size_t i = 0; i < HP_COUNT(renamed) && rest.len == name.len; i++)
        prefix = hp_str_skip(&rest, renamed[i][0]) ? renamed[i][1] : "";
    if (strchr(name.at, '.') && !strpbrk(name.at, "*|")) {
        char *symbols = hp_format("%s%s|%s%s_impl", prefix, rest.at, prefix, rest.at);
        for (char *dot = symbols; (dot = strchr(dot, '.'));)
            *dot = '_';
        hp_match(native, &(struct hp_pattern){.name = symbols}, &found);
        free(symbols);
    }
    if (hp_str_is(hp_buffer_str(&name), "re.Pattern.match"))
        hp_match(native, &(struct hp_pattern){.name = "_sre_SRE_Pattern_prefixmatch*"}, &found);
    free(name.at);
    return found;
}

/* A sample beneath a builtin is the builtin's own until the stack re-enters the interpreter; from
 * there it belongs to the Python code that the builtin calls back. */
struct piece {
    hp_function_id host; /* the builtin, in the Python profile */
    bool called_back;
    hp_node_id top; /* the native frames start beneath this node */
};

struct grafting {
    const struct hp_profile *python, *native;
    enum hp_role *roles;
    struct piece *pieces;     /* by native node */
    hp_weight *sums[2];       /* by host: its own native weight, and its callbacks' */
    struct hp_profile *twigs; /* stacks of a Python function, then native frames */
    struct hp_copier from_python, from_native;
    hp_ids frames;
};

static void find_pieces(struct grafting *g, const struct hp_diagnosis *native) {
    const struct hp_profile *p = g->native;
    hp_function_id *host_of = hp_new_ids(p->functions.len);
    for (hp_function_id f = 0; f < g->python->functions.len; f++) {
        if (!(g->python->functions.at[f].total >= g->python->total * 0.001))
            continue;
        hp_ids symbols = hp_symbols_of(g->python, f, native->matcher);
        HP_EACH (symbol, symbols)
            host_of[*symbol] = f;
        free(symbols.at);
    }
    g->pieces[HP_ROOT].host = HP_NONE;
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        struct piece piece = g->pieces[node->parent];
        if (host_of[node->function] != HP_NONE && (piece.host == HP_NONE || piece.called_back))
            piece = (struct piece){host_of[node->function], false, node->parent};
        else if (g->roles[node->function] == HP_EVALUATION ||
                 hp_kind_of(p, node->function) == HP_PYTHON)
            piece = (struct piece){piece.host, true, n};
        g->pieces[n] = piece;
        if (piece.host != HP_NONE)
            g->sums[piece.called_back][piece.host] += node->self;
    }
    free(host_of);
}

static void add_twig(struct grafting *g, hp_function_id beneath, hp_node_id leaf,
                     hp_weight weight) {
    const struct hp_profile *p = g->native;
    struct hp_frame frame = {.function = hp_copy_function(&g->from_python, beneath)};
    hp_node_id twig = hp_add_node(g->twigs, HP_ROOT, hp_add_frame(g->twigs, frame));
    for (hp_node_id n = leaf; n != g->pieces[leaf].top; n = p->nodes.at[n].parent) {
        const struct hp_node *node = &p->nodes.at[n];
        if (hp_is_native(p, node->function) && g->roles[node->function] == HP_WORK &&
            !p->frames.at[node->frame].inlined)
            HP_PUSH(g->frames, node->function);
    }
    if (!g->frames.len)
        return;
    while (g->frames.len) {
        frame.function = hp_copy_function(&g->from_native, g->frames.at[--g->frames.len]);
        g->twigs->functions.at[frame.function].scaled = true;
        twig = hp_add_node(g->twigs, twig, hp_add_frame(g->twigs, frame));
    }
    hp_add_sample(g->twigs, twig, floor(weight));
}

static void add_twigs(struct grafting *g, const struct hp_diagnosis *python) {
    for (hp_node_id n = 1; n < g->native->nodes.len; n++) {
        struct piece piece = g->pieces[n];
        if (piece.host == HP_NONE || g->native->nodes.at[n].self <= 0)
            continue;
        double fraction = g->native->nodes.at[n].self / g->sums[piece.called_back][piece.host];
        if (!piece.called_back) {
            add_twig(g, piece.host, n, fraction * g->python->functions.at[piece.host].self);
            continue;
        }
        /* Beneath exec or an import runs any code at all, so only a codec's callbacks are alike. */
        const char *category = python->category_of[piece.host];
        if (category && !hp_traits_of(category)->runs_modules)
            HP_EACH_CALLEE (edge, g->python, piece.host)
                if (hp_kind_of(g->python, edge->callee) == HP_PYTHON &&
                    edge->self >= g->python->total * 0.001 && g->sums[false][edge->callee] == 0)
                    add_twig(g, edge->callee, n, fraction * edge->self);
    }
}

/* Moves the twigs' weight out of their Python functions' own time, into native rows and edges. */
static struct hp_profile *attach(const struct hp_profile *python, const struct hp_profile *twigs) {
    struct hp_profile *joined = hp_profile_new(python->measure);
    hp_profile_merge(joined, python);
    struct hp_copier c = hp_copier_new(joined, twigs);
    double *kept = HP_NEW(double, joined->functions.len);
    for (hp_function_id f = 0; f < joined->functions.len; f++)
        kept[f] = 1;
    for (hp_function_id f = 0; f < twigs->functions.len; f++) {
        const struct hp_function *function = &twigs->functions.at[f];
        hp_function_id copy = hp_copy_function(&c, f);
        struct hp_row *row = hp_function_row(joined, copy);
        if (function->scaled) {
            *row = (struct hp_row){row->frame, 0, function->self, function->total, NAN, NAN};
        } else {
            kept[copy] = fmax(1 - function->total / row->self, 0);
            row->self = fmax(row->self - function->total, 0);
        }
    }
    HP_EACH (edge, joined->edges)
        edge->self = rint(edge->self * kept[edge->callee]);
    HP_EACH (edge, twigs->edges)
        hp_copy_edge(&c, edge, 1);
    free(kept);
    hp_copier_free(&c);
    hp_profile_finish(joined);
    return joined;
}

struct hp_profile *hp_graft(const struct hp_diagnosis *python, const struct hp_diagnosis *native) {
    if (!hp_evidence(python->profile)->has_timed_edges || native->profile->nodes.len == 1)
        return NULL;
    struct grafting g = {
        .python = python->profile,
        .native = native->profile,
        .roles = hp_roles(native->profile),
        .pieces = HP_NEW(struct piece, native->profile->nodes.len),
        .twigs = hp_profile_new((struct hp_measure){"seconds", NULL, HP_SAMPLED, HP_STACKS}),
    };
    for (int i = 0; i < 2; i++)
        g.sums[i] = HP_NEW(hp_weight, g.python->functions.len);
    g.from_python = hp_copier_new(g.twigs, g.python);
    g.from_native = hp_copier_new(g.twigs, g.native);
    find_pieces(&g, native);
    add_twigs(&g, python);
    hp_profile_finish(g.twigs);
    struct hp_profile *joined = g.twigs->total > 0 ? attach(g.python, g.twigs) : NULL;

    hp_copier_free(&g.from_native);
    hp_copier_free(&g.from_python);
    hp_profile_free(g.twigs);
    free(g.frames.at);
    free(g.sums[0]);
    free(g.sums[1]);
    free(g.pieces);
    free(g.roles);
    return joined;
}
