/* The types and globals that a pickle names, and what is known about the well-known ones. */
#ifndef HP_PICKLE_NAMES_H
#define HP_PICKLE_NAMES_H

#include "base/intern.h"

/* These types have the same ids in every table. */
enum hp_builtin_type {
    HP_T_NONE,
    HP_T_BOOL,
    HP_T_INT,
    HP_T_FLOAT,
    HP_T_STR,
    HP_T_BYTES,
    HP_T_BYTEARRAY,
    HP_T_TUPLE,
    HP_T_FROZENSET,
    HP_T_LIST,
    HP_T_DICT,
    HP_T_SET,
    HP_T_CODE,     /* stored by value, by cloudpickle or dill */
    HP_T_FUNCTION, /* the same */
    HP_T_CLASS,    /* the same */
    HP_T_ARRAY,
    HP_T_DTYPE,
    HP_T_MANAGER, /* pandas', once its parts have names */
    HP_T_GLOBAL,
    HP_T_PERSISTENT,
    HP_T_BUFFER,
    HP_T_UNKNOWN,
    HP_T_FRAMING,
    HP_T_OTHER_DATA,
    HP_BUILTIN_TYPE_COUNT
};

enum { HP_TYPE_BITS = 20 };

enum hp_type_trait {
    HP_OPAQUE = 1, /* the strings and numbers inside it are its encoding, not its contents */
    HP_NUMPY_SCALAR = 2,
    HP_REDUCED = 4,  /* some instance is made by a call, as __reduce__ asks */
    HP_STATEFUL = 8, /* some instance is given a state */
    HP_REBUILT = 16, /* some instance is made by copyreg._reconstructor */
    HP_MODEL = 32,   /* Django's, whose arguments only name its class */
    HP_MANAGER = 64, /* pandas' */
    HP_SHAPED = 128, /* an array or a tensor */
};

struct hp_pickle_type {
    unsigned traits;
    uint32_t module_len; /* of the start of its name; 0 for a builtin */
    uint32_t item_bytes; /* of a numpy scalar */
};

/* How to tell what calling a global gives. */
enum hp_maker {
    HP_MAKES_INSTANCE,  /* of its `type` */
    HP_MAKES_FIRST,     /* an instance of its first argument, if that is a class */
    HP_MAKES_SUBCLASS,  /* the same, from the value of a builtin base: protocols 0 and 1 */
    HP_MAKES_NAMED,     /* the type that its first argument spells */
    HP_MAKES_CLASS,     /* a class that its second argument names */
    HP_MAKES_ATTRIBUTE, /* getattr */
    HP_MAKES_MODEL,
    HP_MAKES_MANAGER,
    HP_MAKES_ARRAY,  /* from its data, dtype and shape */
    HP_MAKES_TENSOR, /* from its storage, offset and shape */
    HP_MAKES_DTYPE,
    HP_MAKES_STRING_DTYPE,
    HP_MAKES_SCALAR,      /* a numpy scalar of its first argument's dtype */
    HP_MAKES_BYTES,       /* protocol 2's way to write bytes */
    HP_MAKES_INLINE_ARRAY /* joblib's wrapper, which the array's data follows */
};

struct hp_pickle_global {
    uint32_t type, module_len;
    enum hp_maker maker;
    const char *made;     /* the name of `type`, if that is not the global's own */
    uint64_t uses, calls; /* both 0 for a name that was only worked out */
    const char *risk;     /* what it can do, such as "runs commands"; or NULL */
};

struct hp_names_table {
    struct hp_interner type_names, global_names;
    HP_VEC(struct hp_pickle_type) types;
    HP_VEC(struct hp_pickle_global) globals;
    const struct hp_names_table *known; /* or NULL: has judged some of the same globals before */
};

void hp_names_init(struct hp_names_table *names);
void hp_names_free(struct hp_names_table *names);

/* Each finds its item or adds it. The module may be empty. */
uint32_t hp_type_id(struct hp_names_table *names, struct hp_str module, struct hp_str name);
uint32_t hp_global_id(struct hp_names_table *names, struct hp_str module, struct hp_str name);

/* Such as "float64", for the dtype "f8". */
struct hp_dtype_name {
    char at[24];
};

struct hp_dtype_name hp_dtype_name(char kind, uint64_t item_bytes);

/* Such as numpy.float64, for the dtype "f8". */
uint32_t hp_scalar_type_id(struct hp_names_table *names, char kind, uint64_t item_bytes);

static inline struct hp_str hp_type_name(const struct hp_names_table *names, uint32_t type) {
    return names->type_names.strings.at[type];
}

static inline struct hp_str hp_global_name(const struct hp_names_table *names, uint32_t global) {
    return names->global_names.strings.at[global];
}

#endif
