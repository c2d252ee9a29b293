#include "pickle/names.h"

#include "base/buffer.h"

#include <stdio.h>

/* Longer names are cut: no real one comes near, and each is matched against every rule. */
enum { LONGEST_NAME = 300 };

enum { WIDEST_NUMBER = 32 }; /* in bytes: complex256 */

static const char *const builtin_names[HP_BUILTIN_TYPE_COUNT] = {"NoneType",
                                                                 "bool",
                                                                 "int",
                                                                 "float",
                                                                 "str",
                                                                 "bytes",
                                                                 "bytearray",
                                                                 "tuple",
                                                                 "frozenset",
                                                                 "list",
                                                                 "dict",
                                                                 "set",
                                                                 "code",
                                                                 "function",
                                                                 "type",
                                                                 "numpy.ndarray",
                                                                 "numpy.dtype",
                                                                 "pandas.BlockManager",
                                                                 "(global)",
                                                                 "(persistent id)",
                                                                 "(out-of-band buffer)",
                                                                 "(unknown class)",
                                                                 "(framing)",
                                                                 "(other data)"};

static const char opaque_types[] =
    "complex|range|slice|array.array|datetime.*|decimal.Decimal|re.Pattern|"
    "uuid.UUID|numpy.matrix|torch.Tensor|torch.*Storage|pyarrow.Buffer";

/* Functions that rebuild objects. `type` names the result where the arguments do not. */
static const struct {
    const char *pattern;
    enum hp_maker maker;
    const char *type;
} makers[] = {
    {"_codecs.encode", HP_MAKES_BYTES, "bytes"},
    {"builtins.getattr", HP_MAKES_ATTRIBUTE, "(attribute)"},
    {"builtins.xrange", HP_MAKES_INSTANCE, "range"},
    {"re._compile", HP_MAKES_INSTANCE, "re.Pattern"},
    {"numpy.dtype", HP_MAKES_DTYPE, "numpy.dtype"},
    {"numpy.*core.multiarray.scalar", HP_MAKES_SCALAR, "numpy.generic"},
    {"numpy.*core.numeric._frombuffer", HP_MAKES_ARRAY, "numpy.ndarray"},
    {"numpy.*._convert_to_stringdtype_kwargs", HP_MAKES_STRING_DTYPE, "numpy.dtype"},
    {"django.db.models.base.model_unpickle", HP_MAKES_MODEL, NULL},
    {"zoneinfo.ZoneInfo._unpickle", HP_MAKES_INSTANCE, "zoneinfo.ZoneInfo"},
    {"pytz._p|pytz._UTC", HP_MAKES_INSTANCE, "pytz.timezone"},
    {"pyarrow.lib._restore_array", HP_MAKES_INSTANCE, "pyarrow.Array"},
    {"pyarrow.lib.chunked_array", HP_MAKES_INSTANCE, "pyarrow.ChunkedArray"},
    {"pyarrow.lib._reconstruct_table", HP_MAKES_INSTANCE, "pyarrow.Table"},
    {"pyarrow.lib.py_buffer", HP_MAKES_INSTANCE, "pyarrow.Buffer"},
    {"pandas.core.internals*BlockManager", HP_MAKES_MANAGER, NULL},
    {"pandas._libs.tslibs.timedeltas._timedelta_unpickle", HP_MAKES_INSTANCE, "pandas.Timedelta"},
    {"*joblib.numpy_pickle.NumpyArrayWrapper", HP_MAKES_INLINE_ARRAY, "numpy.ndarray"},
    {"pandas._libs.internals._unpickle_block", HP_MAKES_INSTANCE,
     "pandas.core.internals.blocks.Block"},
    {"pandas._libs.tslibs.timestamps._unpickle_timestamp", HP_MAKES_INSTANCE, "pandas.Timestamp"},
    {"torch._utils._rebuild_tensor|torch._utils._rebuild_tensor_v*", HP_MAKES_TENSOR,
     "torch.Tensor"},
    {"torch._utils._rebuild_*tensor*", HP_MAKES_INSTANCE, "torch.Tensor"},
    {"torch._utils._rebuild_parameter*", HP_MAKES_INSTANCE, "torch.nn.Parameter"},
    {"torch.storage._load_from_bytes", HP_MAKES_INSTANCE, "torch.UntypedStorage"},
    {"*cloudpickle*._builtin_type|dill.*._load_type", HP_MAKES_NAMED, "(global)"},
    {"*cloudpickle*._make_skeleton_class|*cloudpickle*._make_skeleton_enum|dill.*._create_type",
     HP_MAKES_CLASS, "type"},
    {"types.CodeType|dill.*._create_code", HP_MAKES_INSTANCE, "code"},
    {"types.FunctionType|types.LambdaType|*cloudpickle*._make_function|"
     "*cloudpickle*._make_skel_func|dill.*._create_function",
     HP_MAKES_INSTANCE, "function"},
    {"types.CellType|*cloudpickle*._make_*cell|dill.*._create_cell", HP_MAKES_INSTANCE, "cell"},
    {"types.MethodType", HP_MAKES_INSTANCE, "method"},
    {"*cloudpickle*subimport|dill.*._import_module", HP_MAKES_INSTANCE, "module"},
    {"copyreg._reconstructor", HP_MAKES_SUBCLASS, NULL},
    /* copyreg.__newobj__, numpy's _reconstruct, Cython's __pyx_unpickle_X and their like. */
    {"copyreg.*|*._*reconstruct*|*._*unpickle*|*._new_*|*.newObj", HP_MAKES_FIRST, NULL},
};

static const struct {
    const char *pattern, *risk;
} risks[] = {
    {"os.system|os.popen*|os.exec*|os.spawn*|os.posix_spawn*|os.fork*|os.startfile|subprocess.*|"
     "_posixsubprocess.*|commands.*|popen2.*|pty.*|platform.popen|webbrowser.*|pip.*|"
     "asyncio.*subprocess*|pydoc.*pager",
     "runs other programs"},
    {"builtins.eval|builtins.exec|builtins.execfile|builtins.compile|builtins.apply|"
     "builtins.breakpoint|runpy.*|code.*|codeop.*|pdb.*|bdb.*|timeit.*|profile.run*|"
     "cProfile.run*|trace.Trace*|dill.*._eval_repr|numpy.testing.*runstring",
     "runs code given as text"},
    {"builtins.__import__|builtins.getattr|builtins.setattr|builtins.delattr|builtins.globals|"
     "builtins.locals|builtins.vars|importlib.import_module|importlib.__import__|imp.*|"
     "pkgutil.resolve_name|pydoc.locate|operator.attrgetter|operator.methodcaller|sys.*|"
     "*cloudpickle*subimport|dill.*._import_module|dill.*._get_attr|*.__globals__*|"
     "*.__builtins__*|*.__subclasses__|*.__getattribute__|(computed name)",
     "can reach any other function"},
    {"pickle.load*|pickle._load*|pickle.*Unpickler*|marshal.load*|dill.load*|dill.*._unmarshal|"
     "joblib.load|shelve.*|torch.load|torch.serialization.load|torch.storage._load_from_bytes|"
     "numpy.load|pandas.read_pickle|yaml.*load",
     "loads further data that can hold code"},
    {"os.stat_result|os.statvfs_result|os.terminal_size|os.times_result|os.uname_result|"
     "socket.AddressFamily|socket.SocketKind|socket.timeout|socket.*error",
     NULL},
    {"builtins.open|builtins.file|io.open*|io.FileIO|codecs.open|gzip.open|os.*|shutil.*|"
     "tempfile.*|pathlib.*.write_*|pathlib.*.touch|pathlib.*.unlink|pathlib.*.open|"
     "logging.FileHandler|dill.*._create_filehandle",
     "can change files or the process"},
    {"socket.*|urllib*.urlopen|urllib*.urlretrieve|http.client.HTTP*Connection|httplib.*|ftplib.*|"
     "smtplib.*|telnetlib.*|requests.api.*|requests.get|requests.post|torch.hub.*",
     "can use the network"},
    {"ctypes.*DLL|ctypes.*dll*|ctypes.pythonapi*|ctypes.memmove|ctypes.cast|_ctypes.dlopen",
     "calls native code"},
};

/* Python 2's names, and the C modules behind public ones. */
static struct hp_str usual_module(struct hp_str module) {
    static const char *const aliases[][2] = {{"__builtin__", "builtins"},
                                             {"exceptions", "builtins"},
                                             {"copy_reg", "copyreg"},
                                             {"posix", "os"},
                                             {"nt", "os"},
                                             {"_io", "io"},
                                             {"cPickle", "pickle"},
                                             {"_pickle", "pickle"},
                                             {"_operator", "operator"},
                                             {"_socket", "socket"}};
    for (size_t i = 0; i < HP_COUNT(aliases); i++)
        if (hp_str_is(module, aliases[i][0]))
            return hp_str(aliases[i][1]);
    return module;
}

static struct hp_str join(hp_buffer *out, struct hp_str module, struct hp_str name) {
    out->len = 0;
    hp_buffer_add(out, hp_str_head(module, LONGEST_NAME));
    hp_buffer_add(out, hp_str(module.len ? "." : ""));
    hp_buffer_add(out, hp_str_head(name, LONGEST_NAME));
    return hp_buffer_str(out);
}

static unsigned traits_of(struct hp_str type) {
    if (!hp_glob(opaque_types, type))
        return 0;
    return HP_OPAQUE | (hp_str_is(type, "torch.Tensor") ? HP_SHAPED : 0);
}

uint32_t hp_type_id(struct hp_names_table *names, struct hp_str module, struct hp_str name) {
    hp_buffer full = {0};
    module = hp_str_head(module, hp_str_is(module, "builtins") ? 0 : LONGEST_NAME);
    struct hp_str text = join(&full, module, name);
    uint32_t id = hp_interned(&names->type_names, text);
    if (id == HP_NONE && names->types.len >> HP_TYPE_BITS) {
        id = HP_T_UNKNOWN;
    } else if (id == HP_NONE) {
        id = hp_intern(&names->type_names, text);
        HP_PUSH(names->types, {.traits = traits_of(text), .module_len = (uint32_t)module.len});
    }
    free(full.at);
    return id;
}

struct hp_dtype_name hp_dtype_name(char kind, uint64_t item_bytes) {
    static const char kinds[] = "iufcbMmUTSO";
    static const char *const words[] = {"int",  "uint",       "float",       "complex",
                                        "bool", "datetime64", "timedelta64", "str",
                                        "str",  "bytes",      "object"};
    const char *found = kind ? strchr(kinds, kind) : NULL;
    const char *word = found ? words[found - kinds] : "record";
    struct hp_dtype_name name;
    if (found && strchr("iufc", kind) && item_bytes <= WIDEST_NUMBER)
        snprintf(name.at, sizeof name.at, "%s%u", word, (unsigned)item_bytes * 8);
    else
        snprintf(name.at, sizeof name.at, "%s", word);
    return name;
}

uint32_t hp_scalar_type_id(struct hp_names_table *names, char kind, uint64_t item_bytes) {
    bool found = kind && item_bytes <= WIDEST_NUMBER && strchr("iufcbMm", kind);
    char name[32];
    snprintf(name, sizeof name, "numpy.%s",
             found         ? hp_dtype_name(kind, item_bytes).at
             : kind == 'U' ? "str_"
                           : "generic");
    uint32_t id = hp_type_id(names, hp_str(""), hp_str(name));
    if (id != HP_T_UNKNOWN)
        names->types.at[id] =
            (struct hp_pickle_type){.traits = HP_OPAQUE | (found ? HP_NUMPY_SCALAR : 0),
                                    .item_bytes = found ? (uint32_t)item_bytes : 0};
    return id;
}

/* Protocol 4 follows dots, so `shutil` with `os.system` is os.system. */
static const char *risk_of(struct hp_str full, struct hp_str name) {
    enum { MOST_PARTS = 8 };
    struct hp_str text = full;
    for (int part = 0; text.len && part < MOST_PARTS; part++) {
        for (size_t i = 0; i < HP_COUNT(risks); i++)
            if (hp_glob(risks[i].pattern, text))
                return risks[i].risk;
        text = name;
        hp_str_field(&name, '.');
    }
    return NULL;
}

static struct hp_pickle_global judge(struct hp_str module, struct hp_str name) {
    hp_buffer buffer = {0};
    struct hp_str full = join(&buffer, module, name);
    struct hp_pickle_global global = {.risk = risk_of(full, hp_str_head(name, LONGEST_NAME))};
    for (size_t i = 0; i < HP_COUNT(makers); i++) {
        if (hp_glob(makers[i].pattern, full)) {
            global.maker = makers[i].maker;
            global.made = makers[i].type;
            break;
        }
    }
    free(buffer.at);
    return global;
}

/* Judging a name takes longer than walking a small pickle, and a store's values share theirs. The
 * dots in a name matter, so the same text with another module is judged anew. */
static struct hp_pickle_global describe(struct hp_names_table *names, struct hp_str full,
                                        struct hp_str module, struct hp_str name) {
    uint32_t id = names->known ? hp_interned(&names->known->global_names, full) : HP_NONE;
    struct hp_pickle_global global =
        id != HP_NONE && names->known->globals.at[id].module_len == module.len
            ? names->known->globals.at[id]
            : judge(usual_module(module), name);
    global.uses = global.calls = 0;
    global.module_len = (uint32_t)module.len;
    global.type = global.made ? hp_type_id(names, hp_str(""), hp_str(global.made))
                              : hp_type_id(names, usual_module(module), name);
    if (global.maker == HP_MAKES_MANAGER && global.type != HP_T_UNKNOWN)
        names->types.at[global.type].traits |= HP_MANAGER;
    return global;
}

uint32_t hp_global_id(struct hp_names_table *names, struct hp_str module, struct hp_str name) {
    hp_buffer full = {0};
    uint32_t id = hp_intern(&names->global_names, join(&full, module, name));
    if (id == names->globals.len)
        HP_PUSH(names->globals, describe(names, hp_buffer_str(&full), module, name));
    free(full.at);
    return id;
}

void hp_names_init(struct hp_names_table *names) {
    *names = (struct hp_names_table){0};
    for (uint32_t type = 0; type < HP_BUILTIN_TYPE_COUNT; type++) {
        bool opaque =
            type == HP_T_BYTES || type == HP_T_BYTEARRAY || type == HP_T_CODE || type == HP_T_DTYPE;
        hp_intern(&names->type_names, hp_str(builtin_names[type]));
        HP_PUSH(names->types, {.traits = type == HP_T_ARRAY ? HP_OPAQUE | HP_SHAPED
                                         : opaque           ? HP_OPAQUE
                                                            : 0});
    }
}

void hp_names_free(struct hp_names_table *names) {
    hp_interner_free(&names->type_names);
    hp_interner_free(&names->global_names);
    free(names->types.at);
    free(names->globals.at);
}
