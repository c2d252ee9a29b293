#include "analyze/prepare/restore.h"

#include "analyze/source/calls.h"
#include "analyze/source/files.h"
#include "model/merge.h"
#include "rules/classify.h"
#include "rules/plumbing.h"

/* A file is read only for a line with this share of the profile as its own. */
#define LEAST_SHARE 0.002

/* What is known of a frame: a function at one executing line. */
struct call {
    const struct hp_rule *rule; /* names the builtin that runs there; NULL if none does */
    bool only_call;             /* so whatever runs beneath the frame runs beneath the builtin */
    bool only_hooks;            /* the line is unknown, so its own time may be anything */
    hp_weight self;
};

struct restoring {
    const struct hp_profile *profile;
    HP_VEC(const struct hp_rule *) rules;
    struct call *calls;            /* by frame */
    const struct hp_rule **hooked; /* by function: the rule that has it as a callback */
};

static bool is_marker(const struct hp_profile *p, hp_function_id f) {
    return hp_kind_of(p, f) == HP_BUILTIN && hp_role_of(p, f) == HP_DISPATCH;
}

/* A line that calls two such builtins does not say which took the time. */
static void read_line(const struct restoring *s, struct hp_str line, const hp_lines *imports,
                      struct call *call) {
    const struct hp_rule *found = NULL;
    hp_buffer name = {0};
    size_t count = 0, kinds = 0;
    for (; hp_next_call(&line, imports, &name); count++)
        HP_EACH (rule, s->rules)
            if ((*rule)->source && *rule != found &&
                hp_glob((*rule)->source, hp_buffer_str(&name))) {
                found = *rule;
                kinds++;
            }
    free(name.at);
    if (kinds != 1 || (call->rule && call->rule != found && call->only_call))
        return;
    /* Beneath a builtin that calls nothing back, a frame shows that the name meant something else.
     */
    call->only_call |= count == 1 && found->callbacks.len;
    call->rule = found;
}

static void read_file(const struct restoring *s, hp_string_id file, const hp_names *roots) {
    const struct hp_profile *p = s->profile;
    hp_candidates candidates = hp_source_candidates(hp_string(p, file), roots);
    hp_buffer source = {0};
    if (candidates.len && hp_read_python_source(candidates.at[0].path, &source)) {
        hp_lines lines = hp_lines_of(hp_buffer_str(&source)), imports = hp_imports_among(&lines);
        HP_EACH (frame, p->frames)
            if (frame->line && frame->line < lines.len && frame->function != HP_NONE &&
                p->functions.at[frame->function].key.file == file)
                read_line(s, frame->step ? hp_string(p, frame->step) : lines.at[frame->line],
                          &imports, &s->calls[frame - p->frames.at]);
        free(imports.at);
        free(lines.at);
    }
    free(source.at);
    hp_candidates_free(&candidates);
}

static void find_by_source(const struct restoring *s, const hp_names *roots) {
    const struct hp_profile *p = s->profile;
    bool *is_read = HP_NEW(bool, p->strings.strings.len);
    HP_EACH (frame, p->frames) {
        if (!frame->line || hp_share(p, s->calls[frame - p->frames.at].self) < LEAST_SHARE)
            continue;
        hp_string_id file = p->functions.at[frame->function].key.file;
        if (!is_read[file])
            read_file(s, file, roots);
        is_read[file] = true;
    }
    free(is_read);
}

/* The call is taken to be on the line with the most own time. */
static void find_by_caller(const struct restoring *s, const struct hp_matcher *matcher,
                           const struct hp_rule *rule) {
    const struct hp_profile *p = s->profile;
    hp_ids callers = {0};
    hp_match_any(matcher, &rule->hidden_in, &callers);
    HP_EACH (f, callers) {
        struct call *best = NULL;
        for (hp_frame_id i = 0; i < p->frames.len; i++)
            if (p->frames.at[i].function == *f && s->calls[i].self > (best ? best->self : 0))
                best = &s->calls[i];
        if (best)
            best->rule = rule;
    }
    free(callers.at);
}

static bool *flags_of(const struct hp_profile *p, hp_ids functions) {
    bool *flags = HP_NEW(bool, p->functions.len);
    HP_EACH (f, functions)
        flags[*f] = true;
    free(functions.at);
    return flags;
}

/* Nothing but pickle calls __setstate__, apart from the functions that the rule excepts. */
static void find_by_callback(const struct restoring *s, const struct hp_matcher *matcher,
                             const struct hp_rule *rule) {
    const struct hp_profile *p = s->profile;
    hp_ids hooks = {0}, others = {0};
    hp_match_any(matcher, &rule->callbacks, &hooks);
    if (!hooks.len)
        return;
    HP_EACH (f, hooks)
        s->hooked[*f] = rule;
    free(hooks.at);
    hp_match_any(matcher, &rule->also_called_by, &others);
    bool *is_other = flags_of(p, others);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        if (s->hooked[p->nodes.at[n].function] != rule)
            continue;
        hp_node_id above = p->nodes.at[n].parent;
        while (above != HP_ROOT && is_marker(p, p->nodes.at[above].function))
            above = p->nodes.at[above].parent;
        const struct hp_node *caller = &p->nodes.at[above];
        if (above != HP_ROOT && hp_kind_of(p, caller->function) == HP_PYTHON &&
            !is_other[caller->function] && s->hooked[caller->function] != rule) {
            struct call *call = &s->calls[caller->frame];
            bool has_line = p->frames.at[caller->frame].line > 0;
            *call = (struct call){rule, has_line, !has_line && (!call->rule || call->only_hooks),
                                  call->self};
        }
        n = p->nodes.at[n].end - 1;
    }
    free(is_other);
}

static hp_node_id add_builtin(struct hp_profile *into, hp_node_id caller, const char *name) {
    char *label = hp_format("<built-in method %s>", name);
    struct hp_function_key key = {.name = hp_add_string(into, hp_str(label)), .kind = HP_BUILTIN};
    struct hp_frame frame = {.function = hp_add_function(into, key), .inlined = 1};
    free(label);
    return hp_add_node(into, caller, hp_add_frame(into, frame));
}

static struct hp_profile *rebuilt(const struct restoring *s) {
    const struct hp_profile *p = s->profile;
    struct hp_copier c = hp_copier_new(hp_profile_new_like(p), p);
    hp_node_id *copies = HP_NEW(hp_node_id, p->nodes.len);
    hp_add_sample(c.into, HP_ROOT, p->nodes.at[HP_ROOT].self);
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        hp_node_id parent = copies[node->parent];
        const struct call *above = node->parent ? &s->calls[p->nodes.at[node->parent].frame] : NULL;
        if (above && above->rule &&
            (above->only_call || s->hooked[node->function] == above->rule ||
             hp_kind_of(p, node->function) == HP_BUILTIN))
            parent = add_builtin(c.into, parent, above->rule->builtin);
        hp_node_id end = copies[n] = hp_add_node(c.into, parent, hp_copy_frame(&c, node->frame));
        const struct call *here = &s->calls[node->frame];
        if (here->rule && !here->only_hooks && node->self > 0)
            end = add_builtin(c.into, end, here->rule->builtin);
        hp_add_sample(c.into, end, node->self);
    }
    HP_EACH (row, p->rows) {
        hp_copy_row(&c, row, 1);
        const struct hp_rule *rule = s->calls[row->frame].rule;
        if (rule && p->nodes.len == 1 && row->self > 0) {
            hp_node_id line = hp_add_node(c.into, HP_ROOT, hp_copy_frame(&c, row->frame));
            hp_add_sample(c.into, add_builtin(c.into, line, rule->builtin), row->self);
        }
    }
    c.into->total = p->total;
    free(copies);
    hp_copier_free(&c);
    hp_profile_finish(c.into);
    return c.into;
}

/* pyinstrument calls both pickle's and orjson's function `loads`, so the line must tell. */
static bool lacks_module(const struct hp_profile *p, hp_function_id f) {
    return hp_kind_of(p, f) == HP_BUILTIN && hp_glob("loads|dumps|load|dump", hp_name_of(p, f));
}

static bool needs_modules(const struct hp_profile *p) {
    for (hp_function_id f = 0; f < p->functions.len; f++)
        if (lacks_module(p, f) && hp_share(p, p->functions.at[f].total) >= 0.01)
            return true;
    return false;
}

void hp_restore_builtins(struct hp_profile **profile, const struct hp_rules *rules,
                         const hp_names *source_roots) {
    const struct hp_profile *p = *profile;
    bool by_line = p->measure.method == HP_LINES;
    if (!(by_line || (p->nodes.len > 1 && p->measure.method == HP_SAMPLED)) ||
        !(hp_hides_builtins(p) || needs_modules(p)))
        return;
    struct restoring s = {p, .calls = HP_NEW(struct call, p->frames.len),
                          .hooked = HP_NEW(const struct hp_rule *, p->functions.len)};
    for (hp_node_id n = 1; n < p->nodes.len; n++) {
        const struct hp_node *node = &p->nodes.at[n];
        bool lends = node->parent != HP_ROOT &&
                     (is_marker(p, node->function) || lacks_module(p, node->function));
        s.calls[lends ? p->nodes.at[node->parent].frame : node->frame].self += node->self;
    }
    HP_EACH (row, p->rows)
        s.calls[row->frame].self += by_line ? fmax(row->self, 0) : 0;
    const struct hp_rule *rule;
    for (size_t i = 0; (rule = hp_rule_at(rules, i)); i++)
        if (rule->builtin && (!rule->lines_only || by_line))
            HP_PUSH(s.rules, rule);
    struct hp_matcher *matcher = hp_matcher_new(p);
    HP_EACH (known, s.rules)
        find_by_caller(&s, matcher, *known);
    HP_EACH (known, s.rules)
        find_by_callback(&s, matcher, *known);
    hp_matcher_free(matcher);
    HP_EACH (frame, p->frames)
        if (frame->step) /* the input carries this line's code */
            read_line(&s, hp_string(p, frame->step), &(hp_lines){0},
                      &s.calls[frame - p->frames.at]);
    if (source_roots)
        find_by_source(&s, source_roots);
    bool any = false;
    for (hp_frame_id i = 0; i < p->frames.len; i++)
        any = any || s.calls[i].rule;
    if (any) {
        struct hp_profile *restored = rebuilt(&s);
        hp_profile_free(*profile);
        *profile = restored;
    }
    free(s.rules.at);
    free(s.hooked);
    free(s.calls);
}

bool hp_any_restored(const struct hp_profile *p, const bool *is_member) {
    HP_EACH (frame, p->frames)
        if (hp_is_restored(p, frame) && is_member[frame->function])
            return true;
    return false;
}

bool hp_was_restored(const struct hp_profile *p, hp_function_id f) {
    HP_EACH (frame, p->frames)
        if (frame->function == f && hp_is_restored(p, frame))
            return true;
    return false;
}
