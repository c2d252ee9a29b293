#include "inside/sampler/callee.h"

enum { MAX_BASES = 16, MAX_WRAPPERS = 3 };

/* Cython's functions begin like this too. */
struct builtin {
    hp_address references, type, definition, self, module;
};

static bool name_type(hp_address type, hp_buffer *name) {
    return hp_peek_c_string(hp_peek_word(type + HP_TYPE_NAME), name);
}

static bool derives_from(hp_address type, intptr_t base) {
    for (int i = 0; type && i < MAX_BASES; i++, type = hp_peek_word(type + hp_layout.type_base))
        if (type == (hp_address)base)
            return true;
    return false;
}

/* An extension's type has its module in its name; a class that derives from it has not. */
static bool name_c_type(hp_address type, hp_buffer *name) {
    for (int i = 0; i < MAX_BASES && name_type(type, name); i++) {
        hp_address base = hp_peek_word(type + hp_layout.type_base);
        if (strchr(name->at, '.') || !hp_peek_word(base + hp_layout.type_base))
            return true;
        type = base;
    }
    return false;
}

static bool write_name(hp_address definition, const hp_buffer *owner, bool is_method,
                       hp_buffer *name) {
    hp_buffer own = {0};
    bool ok = hp_peek_c_string(hp_peek_word(definition), &own);
    if (ok && is_method)
        hp_buffer_printf(name, "<method '%s' of '%s' objects>", own.at, owner->at);
    else if (ok)
        hp_buffer_printf(name, "<built-in method %s%s%s>", owner->len ? owner->at : "",
                         owner->len ? "." : "", own.at);
    free(own.at);
    return ok;
}

static bool name_builtin(const struct builtin *f, hp_buffer *owner, hp_buffer *name) {
    if (hp_peek_str(f->module, owner) || !f->self)
        return write_name(f->definition, owner, false, name);
    hp_address type = hp_peek_type(f->self);
    if (type == (hp_address)hp_layout.module_type)
        return write_name(f->definition, owner, false, name);
    bool of_class = derives_from(type, hp_layout.type_type);
    return name_c_type(of_class ? f->self : type, owner) &&
           write_name(f->definition, owner, !of_class, name);
}

static bool name_callee(hp_address callable, hp_buffer *text, hp_buffer *name) {
    struct builtin object;
    for (int i = 0; i < MAX_WRAPPERS && hp_peek(callable, &object, sizeof object); i++) {
        hp_address first_field = object.definition;
        if (object.type == (hp_address)hp_layout.function_type)
            return false;
        if (object.type == (hp_address)hp_layout.descriptor_type)
            return name_type(first_field, text) &&
                   write_name(hp_peek_word(callable + HP_DESCRIPTOR_DEFINITION), text, true, name);
        if (object.type == (hp_address)hp_layout.builtin_type)
            return name_builtin(&object, text, name);
        if (!name_type(object.type, text))
            return false;
        if (hp_glob("builtin_method", hp_buffer_str(text)))
            return name_builtin(&object, text, name);
        if (hp_glob("*cython_function_or_method", hp_buffer_str(text)))
            return hp_peek_str(object.module, text) && write_name(first_field, text, false, name);
        if (!hp_glob("method|functools.partial", hp_buffer_str(text)))
            return false;
        callable = first_field;
    }
    return false;
}

bool hp_name_callee(hp_address callable, hp_buffer *name) {
    hp_buffer text = {0};
    name->len = 0;
    bool ok = name_callee(callable, &text, name);
    free(text.at);
    return ok;
}

bool hp_name_iterator(hp_address iterator, hp_buffer *name) {
    hp_buffer type = {0};
    bool ok = name_c_type(hp_peek_type(iterator), &type) && strchr(type.at, '.');
    name->len = 0;
    if (ok)
        hp_buffer_printf(name, "<method '__next__' of '%s' objects>", type.at);
    free(type.at);
    return ok;
}
