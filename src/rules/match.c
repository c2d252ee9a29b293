#include "rules/match.h"

#include "base/sort.h"
#include "model/path.h"

/* Functions that share a file, so that a pattern's file is tried once for all of them. */
struct file {
    char *path; /* normalised, and relative to its library if it is in one */
    struct hp_str base;
    hp_ids functions;
    uint32_t namesake; /* an earlier file with the same base name, or HP_NONE */
};

struct hp_matcher {
    const struct hp_profile *profile;
    HP_VEC(struct file) files;
    struct hp_map by_base; /* from the hash of a base name to the last file that has it */
    hp_ids others;         /* builtins and native functions */
    struct hp_str *name;   /* by function: what a pattern's name is compared with */
    struct hp_interner builtin_names;
    hp_buffer other_names; /* all of them end to end, for one quick search */
};

struct hp_str hp_bare_name(const struct hp_profile *p, hp_function_id f) {
    struct hp_str name = hp_name_of(p, f);
    return hp_kind_of(p, f) == HP_PYTHON
               ? hp_str_from(name, (size_t)(hp_str_find_last(name, ".") + 1))
               : name;
}

void hp_builtin_name(const struct hp_profile *p, hp_function_id f, hp_buffer *out) {
    struct hp_str label = hp_name_of(p, f), owner = hp_file_of(p, f);
    if (hp_str_skip(&label, "<method '")) {
        struct hp_str rest = label;
        label = hp_str_field(&rest, '\'');
        hp_str_field(&rest, '\'');
        owner = hp_str_field(&rest, '\'');
    } else if (!owner.len && hp_glob("<*>", label) && !hp_glob("<GC>|<native>", label)) {
        label = (struct hp_str){label.at + 1, label.len - 2};
        if (!hp_str_skip(&label, "built-in method ") && !hp_str_skip(&label, "built-in function "))
            hp_str_skip(&label, "function ");
        hp_str_drop(&label, " of type object");
    }
    out->len = 0;
    hp_buffer_printf(out, "%.*s%s%.*s", HP_STR_ARG(owner), owner.len ? "." : "", HP_STR_ARG(label));
}

static void add_to_file(struct hp_matcher *m, hp_function_id f, uint32_t *index) {
    if (*index == HP_NONE) {
        struct hp_place place = hp_path_place(hp_file_of(m->profile, f));
        hp_buffer path = {0};
        hp_path_normalize(place.relative, &path);
        *index = (uint32_t)m->files.len;
        struct hp_str base = hp_path_base(hp_str(path.at));
        uint32_t *last = hp_map_at(&m->by_base, hp_hash(base));
        HP_PUSH(m->files, {.path = path.at, .base = base, .namesake = *last});
        *last = *index;
    }
    HP_PUSH(m->files.at[*index].functions, f);
}

struct hp_matcher *hp_matcher_new(const struct hp_profile *p) {
    struct hp_matcher *m = HP_NEW(struct hp_matcher, 1);
    m->profile = p;
    m->name = HP_NEW(struct hp_str, p->functions.len);
    uint32_t *file_index = hp_new_ids(p->strings.strings.len);
    hp_buffer name = {0};
    for (hp_function_id f = 0; f < p->functions.len; f++) {
        enum hp_kind kind = hp_kind_of(p, f);
        m->name[f] = hp_bare_name(p, f);
        if (kind == HP_BUILTIN) {
            hp_builtin_name(p, f, &name);
            uint32_t id = hp_intern(&m->builtin_names, hp_buffer_str(&name));
            m->name[f] = m->builtin_names.strings.at[id];
        }
        if (kind == HP_PYTHON)
            add_to_file(m, f, &file_index[p->functions.at[f].key.file]);
        else if (kind < HP_DATA)
            HP_PUSH(m->others, f);
    }
    HP_EACH (f, m->others) {
        hp_buffer_add(&m->other_names, hp_str(m->name[*f].at));
        hp_buffer_add(&m->other_names, hp_str(hp_name_of(p, *f).at));
    }
    free(name.at);
    free(file_index);
    return m;
}

void hp_matcher_free(struct hp_matcher *m) {
    if (!m)
        return;
    HP_EACH (file, m->files) {
        free(file->path);
        free(file->functions.at);
    }
    free(m->files.at);
    hp_map_free(&m->by_base);
    free(m->others.at);
    free(m->other_names.at);
    free(m->name);
    hp_interner_free(&m->builtin_names);
    free(m);
}

static bool ends_like(const char *pattern, struct hp_str path) {
    for (; path.len; hp_str_field(&path, '/'))
        if (hp_glob(pattern, path))
            return true;
    return false;
}

static bool has_stripped(const struct hp_matcher *m, struct hp_str function) {
    struct hp_str base = hp_str_field(&function, ':');
    char *names = hp_str_copy(function);
    bool found = false;
    for (uint32_t i = hp_map_get(&m->by_base, hp_hash(base)); i != HP_NONE;
         i = m->files.at[i].namesake)
        if (hp_str_is(base, m->files.at[i].path))
            HP_EACH (f, m->files.at[i].functions)
                found = found || hp_glob(names, m->name[*f]);
    free(names);
    return found;
}

static bool has_witness(const struct hp_matcher *m, const char *witness) {
    for (struct hp_str rest = hp_str(witness ? witness : ""); rest.len; hp_str_word(&rest)) {
        struct hp_str function = hp_str_word(&rest);
        if (hp_str_is(function, "*") || has_stripped(m, function))
            return true;
    }
    return false;
}

static bool file_fits(const struct hp_matcher *m, const struct file *file, const char *wanted,
                      const struct hp_pattern *pattern) {
    struct hp_str path = hp_str(file->path);
    if (pattern->anywhere)
        return ends_like(wanted, path);
    bool stripped = !strchr(file->path, '/');
    if (!strchr(wanted, '/'))
        return stripped && hp_glob(wanted, path);
    if (!stripped)
        return ends_like(wanted, path);
    return hp_glob(strrchr(wanted, '/') + 1, path) && has_witness(m, pattern->witness);
}

/* The longest run of plain bytes in a base name's glob: a text without it cannot match. */
static char *literal_of(struct hp_str glob) {
    struct hp_str longest = hp_str("");
    for (struct hp_str rest = hp_path_base(glob); rest.len;) {
        struct hp_str run = hp_str_field(&rest, '*');
        longest = run.len > longest.len ? run : longest;
    }
    return hp_str_copy(longest);
}

static bool name_fits(const struct hp_matcher *m, hp_function_id f, const char *name) {
    return !name || hp_glob(name, m->name[f]) ||
           (m->name[f].len != hp_name_of(m->profile, f).len &&
            hp_glob(name, hp_name_of(m->profile, f)));
}

static void match_in_file(const struct hp_matcher *m, const struct file *file, const char *wanted,
                          const struct hp_pattern *pattern, hp_ids *found) {
    if (!pattern->file || file_fits(m, file, wanted, pattern))
        HP_EACH (f, file->functions)
            if (name_fits(m, *f, pattern->name))
                HP_PUSH(*found, *f);
}

static void match_python(const struct hp_matcher *m, const struct hp_pattern *pattern,
                         hp_ids *found) {
    for (struct hp_str rest = hp_str(pattern->file ? pattern->file : "*"); rest.len;) {
        char *wanted = hp_str_copy(hp_str_field(&rest, '|'));
        struct hp_str base = hp_path_base(hp_str(wanted));
        if (hp_str_has(base, "*")) {
            char *literal = literal_of(base);
            HP_EACH (file, m->files)
                if (strstr(file->path, literal))
                    match_in_file(m, file, wanted, pattern, found);
            free(literal);
        } else {
            for (uint32_t i = hp_map_get(&m->by_base, hp_hash(base)); i != HP_NONE;
                 i = m->files.at[i].namesake)
                match_in_file(m, &m->files.at[i], wanted, pattern, found);
        }
        free(wanted);
    }
}

/* py-spy gives a native frame's source file in place of its object, so either may fit. */
static bool module_fits(const struct hp_profile *p, hp_function_id f, const char *module) {
    return !module ||
           (hp_kind_of(p, f) != HP_BUILTIN && (hp_glob(module, hp_module_of(p, f)) ||
                                               hp_glob(module, hp_path_base(hp_file_of(p, f)))));
}

static int by_id(const void *left, const void *right) {
    return HP_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* A function can fit several alternatives. */
static void drop_repeats(hp_ids *found, size_t start) {
    if (found->len - start < 2)
        return;
    hp_sort(found->at + start, found->len - start, sizeof *found->at, by_id);
    size_t kept = start + 1;
    for (size_t i = kept; i < found->len; i++)
        if (found->at[i] != found->at[kept - 1])
            found->at[kept++] = found->at[i];
    found->len = kept;
}

/* One alternative at a time, so that a search for its literal can rule most names out. */
static void match_others(const struct hp_matcher *m, const struct hp_pattern *pattern,
                         hp_ids *found) {
    for (struct hp_str rest = hp_str(pattern->name ? pattern->name : "*"); rest.len;) {
        char *wanted = hp_str_copy(hp_str_field(&rest, '|')), *literal = literal_of(hp_str(wanted));
        if (strstr(m->other_names.at, literal))
            HP_EACH (f, m->others)
                if (name_fits(m, *f, wanted) && module_fits(m->profile, *f, pattern->module))
                    HP_PUSH(*found, *f);
        free(literal);
        free(wanted);
    }
}

void hp_match(const struct hp_matcher *m, const struct hp_pattern *pattern, hp_ids *found) {
    size_t start = found->len;
    if (pattern->file || (pattern->anywhere && !pattern->module))
        match_python(m, pattern, found);
    if (!pattern->file && m->others.len)
        match_others(m, pattern, found);
    drop_repeats(found, start);
}

void hp_match_any(const struct hp_matcher *m, const struct hp_patterns *patterns, hp_ids *found) {
    size_t start = found->len;
    HP_EACH (pattern, *patterns)
        hp_match(m, pattern, found);
    drop_repeats(found, start);
}

bool hp_function_fits(const struct hp_profile *p, hp_function_id f, const char *pattern) {
    struct hp_str bare = hp_bare_name(p, f), module = hp_module_of(p, f);
    if (hp_glob(pattern, bare) || hp_glob(pattern, hp_name_of(p, f)) ||
        (module.len && hp_glob(pattern, module)))
        return true;
    hp_buffer text = {0};
    if (hp_kind_of(p, f) == HP_BUILTIN)
        hp_builtin_name(p, f, &text);
    else
        hp_path_normalize(hp_file_of(p, f), &text);
    bool fits = ends_like(pattern, hp_buffer_str(&text));
    if (!fits && text.len && strchr(pattern, ':')) {
        size_t len = text.len;
        hp_buffer_printf(&text, ":%s", bare.at);
        fits = ends_like(pattern, hp_buffer_str(&text));
        text.len = len;
        hp_buffer_printf(&text, ":%u", hp_line_of(p, f));
        fits = fits || ends_like(pattern, hp_buffer_str(&text));
    }
    free(text.at);
    return fits;
}
