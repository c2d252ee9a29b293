#include "read/label.h"

#include "model/marks.h"
#include "model/path.h"
#include "read/pstats/key.h"
#include "read/scan.h"
#include "read/symbol.h"

#define C_SOURCES "*.c|*.h|*.cc|*.cpp|*.cxx|*.hh|*.hpp|*.tcc|*.inc|*.rs|*.S|*.s|*.f|*.f90|*.go"
#define SHARED_OBJECTS "*.so|*.so.*|*.dylib|*.dll|*.pyd|*.exe|?"

struct place {
    struct hp_str name, file;
    uint32_t line;
};

static bool to_line(struct hp_str digits, uint32_t *line) {
    uint64_t value;
    if (!hp_str_to_u64(digits, &value) || value > UINT32_MAX)
        return false;
    *line = (uint32_t)value;
    return true;
}

/* Takes a closing ":12" off. Samplers write -1 or None for code that has no line. */
static bool drop_line(struct hp_str *s, uint32_t *line) {
    *line = 0;
    if (hp_str_drop(s, ":-1") || hp_str_drop(s, ":None"))
        return true;
    ptrdiff_t colon = hp_str_find_last(*s, ":");
    if (colon < 0 || !to_line(hp_str_from(*s, (size_t)colon + 1), line))
        return false;
    s->len = (size_t)colon;
    return true;
}

static bool is_interpreter(struct hp_str name) {
    if (!hp_str_skip(&name, "python") && !hp_str_skip(&name, "Python"))
        return false;
    while (name.len && (hp_is_digit(name.at[0]) || name.at[0] == '.'))
        name = hp_str_from(name, 1);
    return !name.len || hp_glob("d|t|m", name);
}

static bool is_python_file(struct hp_str file) {
    return hp_glob("*.py|*.pyx|*.pyw|*.pyc|<*>", file);
}

static bool is_object(struct hp_str file) {
    file = hp_path_base(file);
    return !is_python_file(file) && (hp_glob(SHARED_OBJECTS, file) || is_interpreter(file));
}

static bool is_numbered(struct hp_str label, const char *prefix) {
    return hp_str_skip(&label, prefix) && hp_leading_digits(label);
}

static bool is_group(struct hp_str label) {
    if (is_numbered(label, "process ") || is_numbered(label, "thread (") ||
        is_numbered(label, "tid:") || is_numbered(label, "Thread "))
        return true;
    /* Austin: P26048, then T26048, T0:26048 or T7f3a2c1d. */
    if (!is_numbered(label, "P") && !is_numbered(label, "T"))
        return false;
    struct hp_str rest = hp_str_from(label, 1), first = hp_str_field(&rest, ':');
    return hp_is_hex(first) && (!rest.len || hp_is_hex(rest));
}

/* hotpickle's own exports start a stack with these. */
static bool is_export_marker(struct hp_str label) {
    return hp_str_is(label, HP_MARK_ESTIMATED_FRAME) || hp_str_is(label, HP_MARK_NO_STACK);
}

static bool is_builtin(struct hp_str label) {
    if (hp_glob("<built-in *>|<method '*>|<function *>|(idle)|<GC>|<native>", label))
        return true;
    /* `<orjson.loads>`, but not `<a.py>:<module>` or Rust's `<T as Trait>`. */
    return hp_glob("<*.*>", label) && !hp_glob("* *|*:*", label);
}

/* `name (file:line)` or `name (file)`. The file can hold brackets: C:\Program Files (x86)\... */
static bool split_py_spy(struct hp_str label, struct place *place) {
    if (!hp_str_drop(&label, ")"))
        return false;
    size_t start = label.len;
    for (size_t depth = 1; start && depth; start--)
        depth += (size_t)(label.at[start - 1] == ')') - (size_t)(label.at[start - 1] == '(');
    if (start < 2 || label.at[start - 1] != ' ')
        return false;
    place->name = hp_str_head(label, start - 1);
    place->file = hp_str_from(label, start + 1);
    return drop_line(&place->file, &place->line) || is_python_file(place->file) ||
           is_object(place->file) || hp_glob(C_SOURCES "|/*", place->file);
}

/* `file:name:line`. Python's names hold no colon, but Windows paths do. */
static bool split_austin(struct hp_str label, struct place *place) {
    ptrdiff_t colon = drop_line(&label, &place->line) ? hp_str_find_last(label, ":") : -1;
    ptrdiff_t object = hp_str_has(label, ".so") ? hp_str_find(label, ":") : -1;
    if (colon > 0 && object > 0 && is_object(hp_str_head(label, (size_t)object)))
        colon = object;
    if (colon < 1 || label.at[colon - 1] == ':')
        return false;
    place->file = hp_str_head(label, (size_t)colon);
    place->name = hp_str_from(label, (size_t)colon + 1);
    return place->name.len > hp_leading_digits(place->name);
}

/* Splits at the first ":12" that `after` follows. The 3.15 sampler writes -1 for no line. */
static bool split_at_line(struct hp_str label, char after, struct hp_pstats_label *parts) {
    for (size_t i = 0; i < label.len; i++) {
        if (label.at[i] != ':')
            continue;
        struct hp_str rest = hp_str_from(label, i + 1);
        bool has_none = after == '(' && hp_str_starts(rest, "-1(");
        size_t digits = has_none ? 2 : hp_leading_digits(rest);
        parts->line = 0;
        if (digits + 1 < rest.len && rest.at[digits] == after &&
            (has_none || to_line(hp_str_head(rest, digits), &parts->line))) {
            parts->file = hp_str_head(label, i);
            parts->name = hp_str_from(rest, digits + 1);
            return true;
        }
    }
    return false;
}

bool hp_take_pstats_label(struct hp_str *rest, struct hp_pstats_label *label) {
    if (!split_at_line(*rest, '(', label))
        return false;
    struct hp_str tail = label->name;
    for (size_t i = 0, depth = 1; i < tail.len; i++) {
        depth += (size_t)(tail.at[i] == '(') - (size_t)(tail.at[i] == ')');
        if (!depth) {
            label->name.len = i;
            *rest = hp_str_from(tail, i + 1);
            return true;
        }
    }
    return false;
}

/* The forms that carry cProfile's key, whose line is that of the definition. */
static bool split_key(struct hp_str label, struct hp_pstats_label *key) {
    struct hp_str rest = label;
    if (hp_take_pstats_label(&rest, key) && !rest.len)
        return true;
    return split_at_line(label, ':', key) && key->name.len > hp_leading_digits(key->name);
}

static hp_frame_id builtin_frame(struct hp_profile *p, struct hp_str label) {
    hp_function_id function = hp_pstats_function(p, hp_str("~"), 0, label);
    return hp_add_frame(p, (struct hp_frame){.function = function});
}

hp_frame_id hp_located_frame(struct hp_profile *p, struct hp_str name, struct hp_str file,
                             uint32_t line) {
    if (hp_glob("~|<built-in>", file))
        return builtin_frame(p, name);
    if (is_object(file))
        return hp_symbol_frame(p, name, hp_str_is(file, "?") ? hp_str("") : file, false, false);
    struct hp_function_key key = {.kind = HP_PYTHON};
    if (hp_glob(C_SOURCES, file)) {
        hp_frame_id symbol = hp_symbol_frame(p, name, hp_str(""), false, false);
        key = p->functions.at[p->frames.at[symbol].function].key;
    } else {
        key.name = hp_add_string(p, name);
    }
    key.file = hp_add_string(p, file);
    return hp_add_frame(p, (struct hp_frame){.function = hp_add_function(p, key), .line = line});
}

hp_frame_id hp_function_frame(struct hp_profile *p, struct hp_str name, struct hp_str file,
                              uint32_t defined, uint32_t executing) {
    if (hp_glob("~|<built-in>|" C_SOURCES, file) || is_object(file))
        return hp_located_frame(p, name, file, executing ? executing : defined);
    struct hp_function_key key = {hp_add_string(p, name), .line = defined, .kind = HP_PYTHON};
    key.file = hp_add_string(p, file);
    return hp_add_frame(p,
                        (struct hp_frame){.function = hp_add_function(p, key), .line = executing});
}

static hp_frame_id native_frame(struct hp_profile *p, struct hp_str label) {
    bool kernel = hp_str_drop(&label, "_[k]"), inlined = hp_str_drop(&label, "_[i]");
    if (!hp_str_drop(&label, "_[j]"))
        hp_str_drop(&label, "_[w]");
    struct hp_str object = hp_str("");
    ptrdiff_t tick = hp_str_find(label, "`");
    if (tick > 0 && (size_t)tick + 1 < label.len) {
        object = hp_str_head(label, (size_t)tick);
        label = hp_str_from(label, (size_t)tick + 1);
        kernel = kernel || hp_glob("unix|genunix|kernel|mach_kernel", object);
    } else if (hp_glob("[*]", label)) {
        /* stackcollapse names an unresolved symbol after its object. */
        struct hp_str inner = {label.at + 1, label.len - 2};
        if (is_object(inner) || hp_glob("[*]|vmlinux*", inner)) {
            object = inner;
            label = hp_str("[unknown]");
        }
    }
    return hp_symbol_frame(p, label, object, kernel, inlined);
}

hp_frame_id hp_label_frame(struct hp_profile *p, struct hp_str label) {
    struct place place;
    struct hp_pstats_label key;
    label = hp_str_trim(label);
    if (hp_str_is(label, HP_MARK_ESTIMATED_FRAME))
        p->traits |= HP_ESTIMATED;
    if (is_group(label) || is_export_marker(label))
        return hp_add_group(p, label);
    if (hp_glob(":INVALID:|" HP_MARK_GAP "|[not listed]|[other]", label))
        return hp_add_gap(p);
    if (hp_str_is(label, ":GC:"))
        return builtin_frame(p, hp_str("<GC>"));
    if (is_builtin(label))
        return builtin_frame(p, label);
    if (hp_glob(":*_[k]:", label))
        return native_frame(p, (struct hp_str){label.at + 1, label.len - 2});
    if (hp_str_starts(label, "py::"))
        return native_frame(p, label);
    if (split_py_spy(label, &place) || split_austin(label, &place))
        return hp_located_frame(p, place.name, place.file, place.line);
    if (!split_key(label, &key))
        return native_frame(p, label);
    hp_function_id function = hp_pstats_function(p, key.file, key.line, key.name);
    return hp_add_frame(p, (struct hp_frame){.function = function});
}

bool hp_is_structured_label(struct hp_str label) {
    struct place place;
    struct hp_pstats_label key;
    return is_builtin(label) || hp_glob("process *:\"*\"|thread (*)*|tid:*|py::*:*|*_[k]", label) ||
           split_py_spy(label, &place) ||
           (split_austin(label, &place) && is_python_file(place.file)) ||
           (split_key(label, &key) && is_python_file(key.file));
}

void hp_labels_free(struct hp_labels *labels) {
    hp_interner_free(&labels->seen);
    free(labels->frames.at);
}

hp_frame_id hp_labels_frame(struct hp_labels *labels, struct hp_str label) {
    uint32_t id = hp_intern(&labels->seen, label);
    if (id >= labels->frames.len)
        HP_PUSH(labels->frames, hp_label_frame(labels->profile, label));
    return labels->frames.at[id];
}

static enum hp_kind kind_of_frame(const struct hp_profile *p, hp_frame_id frame) {
    return hp_kind_of(p, p->frames.at[frame].function);
}

/* A graph is drawn from folded text, so it cuts `process 7:"python -c a; b"` into two boxes. */
static bool continues_command(const struct hp_profile *p, hp_frame_id outer, struct hp_str label) {
    if (kind_of_frame(p, outer) != HP_GROUP)
        return false;
    struct hp_str group = hp_name_of(p, p->frames.at[outer].function);
    return hp_glob("process *:\"*", group) && !hp_str_ends(group, "\"") &&
           !hp_is_structured_label(label);
}

hp_node_id hp_labels_push(struct hp_labels *labels, hp_node_id parent, struct hp_str label) {
    struct hp_profile *p = labels->profile;
    if (parent == HP_ROOT) {
        /* stackcollapse starts a stack with the command, which looks like any symbol. */
        hp_frame_id first =
            is_interpreter(label) ? hp_add_group(p, label) : hp_labels_frame(labels, label);
        return is_export_marker(label) ? HP_ROOT : hp_add_node(p, parent, first);
    }
    hp_frame_id outer = p->nodes.at[parent].frame;
    if (continues_command(p, outer, label))
        return parent;
    struct hp_frame lined = p->frames.at[outer];
    /* Austin 2 gives the line a frame of its own: `main (app.py);L12`. */
    if (hp_str_starts(label, "L") && !lined.line && kind_of_frame(p, outer) == HP_PYTHON &&
        to_line(hp_str_from(label, 1), &lined.line))
        return hp_add_node(p, p->nodes.at[parent].parent, hp_add_frame(p, lined));
    hp_frame_id frame = hp_labels_frame(labels, label);
    if (kind_of_frame(p, frame) == HP_GROUP && kind_of_frame(p, outer) != HP_GROUP)
        frame = native_frame(p, label);
    return hp_add_node(p, parent, frame);
}
