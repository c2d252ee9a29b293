/* Works out what a call would give, from the names involved. */
#include "pickle/machine/arrays.h"

/* What copyreg._reconstructor(class, object, None) takes beyond NEWOBJ. */
enum { RECONSTRUCTOR_BYTES = 7 };

static bool is_named(const struct hp_value *value) {
    return value->kind == HP_V_GLOBAL || value->kind == HP_V_CALLABLE;
}

static void make_callable(struct hp_walker *w, struct hp_value *result, struct hp_str module,
                          struct hp_str name) {
    result->kind = HP_V_CALLABLE;
    result->detail = hp_global_id(&w->anatomy->names, module, name);
}

/* Protocols before 3 write bytes as text. */
static uint64_t encoding_overhead(const struct hp_walker *w, const struct hp_value *string) {
    enum { CALL_BYTES = 8 };
    bool stored_here = hp_is_text(string) && !string->is_reference;
    return CALL_BYTES + (stored_here ? hp_text_overhead(&w->texts, string->detail) : 0);
}

/* Django rebuilds a model from (app label, class name). */
static void make_model(struct hp_walker *w, const struct hp_value *label, struct hp_value *result) {
    struct hp_names_table *names = &w->anatomy->names;
    struct hp_str app = hp_text_of(w, hp_child(w, label, 0));
    struct hp_str name = hp_text_of(w, hp_child(w, label, 1));
    if (is_named(label))
        result->type = names->globals.at[label->detail].type;
    else if (app.len && name.len)
        result->type = hp_type_id(names, app, name);
    if (result->type >= HP_BUILTIN_TYPE_COUNT)
        names->types.at[result->type].traits |= HP_MODEL;
}

static void apply_maker(struct hp_walker *w, enum hp_maker maker, const struct hp_value *arguments,
                        struct hp_value *result) {
    struct hp_names_table *names = &w->anatomy->names;
    const struct hp_value *first = hp_child(w, arguments, 0), *second = hp_child(w, arguments, 1);
    if ((maker == HP_MAKES_FIRST || maker == HP_MAKES_SUBCLASS) && is_named(first)) {
        result->type = names->globals.at[first->detail].type;
        if (names->globals.at[first->detail].maker == HP_MAKES_INLINE_ARRAY)
            result->kind = HP_V_INLINE_ARRAY;
        w->old_bytes += maker == HP_MAKES_SUBCLASS ? RECONSTRUCTOR_BYTES : 0;
    } else if (maker == HP_MAKES_NAMED && first->kind == HP_V_STRING) {
        struct hp_str name = hp_text_of(w, first);
        make_callable(w, result, hp_str(hp_str_ends(name, "Type") ? "types" : "builtins"), name);
    } else if (maker == HP_MAKES_CLASS && second->kind == HP_V_STRING) {
        make_callable(w, result, hp_str(""), hp_text_of(w, second));
    } else if (maker == HP_MAKES_ATTRIBUTE && is_named(first) && second->kind == HP_V_STRING) {
        make_callable(w, result, hp_global_name(names, (uint32_t)first->detail),
                      hp_text_of(w, second));
    } else if (maker == HP_MAKES_DTYPE) {
        hp_make_dtype(result, hp_text_of(w, first));
    } else if (maker == HP_MAKES_STRING_DTYPE) {
        hp_make_dtype(result, hp_str("T"));
    } else if (maker == HP_MAKES_ARRAY) {
        result->detail = hp_array_detail(w, second, hp_child(w, arguments, 2));
    } else if (maker == HP_MAKES_TENSOR) {
        result->detail = hp_array_detail(w, first, hp_child(w, arguments, 2));
    } else if (maker == HP_MAKES_MODEL) {
        make_model(w, first, result);
    } else if (maker == HP_MAKES_SCALAR && first->kind == HP_V_DTYPE) {
        if (!w->scalar_type || w->scalar_dtype != first->detail)
            w->scalar_type = hp_scalar_type_id(names, (char)first->detail, first->detail >> 8);
        w->scalar_dtype = first->detail;
        result->type = w->scalar_type;
    } else if (maker == HP_MAKES_BYTES) {
        w->old_bytes += encoding_overhead(w, first);
    } else if (maker == HP_MAKES_INLINE_ARRAY) {
        result->kind = HP_V_INLINE_ARRAY;
    }
}

void hp_name_result(struct hp_walker *w, const struct hp_value *callee,
                    const struct hp_value *arguments, bool is_reduce, struct hp_value *result) {
    struct hp_names_table *names = &w->anatomy->names;
    struct hp_pickle_global *global = is_named(callee) ? &names->globals.at[callee->detail] : NULL;
    if (callee->kind == HP_V_GLOBAL)
        global->calls++;
    result->kind = HP_V_OBJECT;
    result->type = global ? global->type : HP_T_UNKNOWN;
    result->detail = 0;
    enum hp_maker maker = global ? global->maker : HP_MAKES_INSTANCE;
    if (maker != HP_MAKES_INSTANCE)
        apply_maker(w, maker, arguments, result);
    if (is_reduce)
        names->types.at[result->type].traits |=
            maker == HP_MAKES_SUBCLASS ? HP_REBUILT : HP_REDUCED;
}
