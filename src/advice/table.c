/* The advice for Python's own modules and for native code. advice_libraries.c has the rest. */
#include "advice/evidence.h"

#define PYTHON_JSON_ENCODER                                                                        \
    { .name = "_iterencode*", .file = "json/encoder.py|simplejson/encoder.py", .witness = "*" }
#define PYTHON_JSON_DECODER                                                                        \
    {                                                                                              \
        .name = "JSONObject|JSONArray|py_scanstring",                                              \
        .file = "json/decoder.py|simplejson/decoder.py", .witness = "*"                            \
    }
#define JSON_DUMP                                                                                  \
    { .name = "dump", .file = "json/__init__.py", .witness = "encoder.py:_iterencode*" }
#define COLLECTOR_UNSAFE "if the load makes garbage cycles, or another thread toggles the collector"

static const struct hp_advice_rule rules[] = {
    {
        .id = "copy-by-shape",
        .categories = "deepcopy",
        .tier = HP_GENERAL,
        .weigh = hp_caller_can_be_edited,
        .text = "Copy only the levels that get changed{in blame}, with code written for the data's "
                "shape: [{**row, \"tags\": row[\"tags\"].copy()} for row in rows].",
        .unsafe = "if anything left shared is changed later, or the data has cycles",
        .measured = "10x",
    },
    {
        .id = "copy-once",
        .categories = "deepcopy",
        .tier = HP_GENERAL,
        .weigh = hp_may_repeat,
        .text = "deepcopy is called {times}. Cache the result{of origin} while its input is the "
                "same (functools.cache), or share what nobody changes.",
        .unsafe = "if callers change the result, or the input changes between calls",
        .measured = "60x",
    },
    {
        .id = "copy-by-pickle",
        .categories = "deepcopy",
        .tier = HP_GENERAL,
        .weigh = hp_caller_can_be_edited,
        .text = "If the shape varies, copy with pickle.loads(pickle.dumps(value, -1)), which runs "
                "in C. For JSON data a round trip through json also beats deepcopy.",
        .unsafe = "for objects with their own __deepcopy__, and for lambdas, locks and files",
        .measured = "3.5x",
    },
    {
        .id = "dataclass-asdict",
        .categories = "serialize|deepcopy",
        .signs = {{.name = "asdict|astuple|_asdict_inner|_astuple_inner",
                   .file = "dataclasses.py"}},
        .signs_are_callers = true,
        .text = "dataclasses.asdict copies every value recursively. Use vars(item).copy(), or "
                "hand the dataclass itself to orjson.",
        .unsafe = "with slots or nested dataclasses, or if the result's lists get changed",
        .measured = "15x",
    },
    {
        .id = "compile-once",
        .categories = "regex",
        .tier = HP_GENERAL,
        .weigh = hp_compiles_again,
        .needs = {.name = "fnmatch|fnmatchcase|filter|_compile_pattern", .file = "fnmatch.py"},
        .text =
            "fnmatch compiles each pattern that is not in its cache. Keep "
            "re.compile(fnmatch.translate(pattern)) for each{in origin}, or join them into one.",
        .unsafe = "if there is no end to new patterns: the list would keep growing",
        .measured = "8x",
    },
    {
        .id = "compile-once",
        .categories = "regex",
        .tier = HP_GENERAL,
        .weigh = hp_compiles_again,
        .text = "Compile each pattern once{in origin} with re.compile, and keep it: re caches only "
                "512 (100 on Python 2), and compiles the rest again.",
        .unsafe = "if there is no end to new patterns: the list would keep growing",
        .measured = "8x",
    },
    {
        .id = "compile-lazily",
        .categories = "regex",
        .tier = HP_GENERAL,
        .weigh = hp_compiles_each_once,
        .text = "These patterns seem to be compiled once each, up front. Compile each when it is "
                "first needed, or defer the import that compiles them.",
        .unsafe = "if a bad pattern must be caught at start-up",
    },
    {
        .id = "lazy-imports",
        .categories = "import",
        .tier = HP_GENERAL,
        .weigh = hp_imports_at_start,
        .text = "Move the imports of {packages} into the functions that use them, so that other "
                "runs never load them.",
        .unsafe = "if importing registers something, or a server imports early to share memory",
        .measured = "10x",
    },
    {
        .id = "import-ahead",
        .categories = "import",
        .tier = HP_LAST_RESORT,
        .text =
            "These imports are deferred already, so the first call pays{in origin}. In a server, "
            "make them at start-up, before forking; otherwise look for a lighter package.",
        .unsafe = "for a short command, where every run would then pay",
    },
    {
        .id = "cache-bytecode",
        .categories = "import",
        .signs = {{.name = "source_to_code",
                   .file = "importlib/_bootstrap_external.py",
                   .witness = "*"}},
        .text = "Modules were compiled from source. If this was not a first run, ship .pyc files "
                "(python -m compileall) or point PYTHONPYCACHEPREFIX at a writable place.",
        .unsafe = "if other users can write to the cache: Python runs what it finds there",
        .measured = "14x",
    },
    {
        .id = "c-pickle",
        .categories = "pickle|unpickle",
        .signs = {{.name = "dump|save|save_*|load|load_*", .file = "pickle.py"}},
        .signs_are_callers = true,
        .text = "This is the pickle written in Python, as dill, joblib and Python 2 use. For "
                "ordinary data call pickle.dumps and pickle.loads (cPickle on Python 2).",
        .unsafe = "for lambdas (cloudpickle takes them), and for files that joblib wrote",
        .measured = "18x",
    },
    {
        .id = "send-less",
        .categories = "pickle|unpickle",
        .weigh = hp_pickles_for_workers,
        .text = "multiprocessing pickles every argument and result. Send keys or ranges and let "
                "workers load their own data; put large arrays in shared_memory.",
        .unsafe = "if the parent changes the data after the workers have loaded it",
        .measured = "35x",
    },
    {
        .id = "pickle-tuples",
        .categories = "pickle",
        .weigh = hp_pickles_many_objects,
        .unless = {.name = "save", .file = "pickle.py"},
        .text = "Each object costs a reduce call and a dict. Pickle plain tuples of the fields{in "
                "origin}, and rebuild objects only where they are needed.",
        .unsafe = "if pickles already stored must still load, or objects refer to each other",
        .measured = "5x",
    },
    {
        .id = "number-array",
        .categories = "pickle|unpickle",
        .weigh = hp_pickles_numbers,
        .text = "The payload has long lists of ints or floats, pickled one by one. Keep them in "
                "array.array or numpy from the start: converting on each call is slower.",
        .unsafe = "if numbers can outgrow the array's type, or are mixed with None",
        .measured = "5x",
    },
    {
        .id = "pause-collector",
        .categories = "unpickle|deserialize|deepcopy",
        .weigh = hp_collector_runs_beneath,
        .text = "The garbage collector keeps scanning the new objects. Pause it{in origin}: "
                "gc.disable() before the call, and gc.enable() in a finally.",
        .unsafe = COLLECTOR_UNSAFE,
        .measured = "1.5x",
    },
    {
        .id = "pause-collector",
        .categories = "unpickle",
        .tier = HP_GENERAL,
        .weigh = hp_collector_may_hide,
        .text =
            "Loading many objects often means garbage collection, which this profile hides. Try "
            "gc.disable() around the load{in origin}; `hotpickle record --native` shows it.",
        .unsafe = COLLECTOR_UNSAFE,
        .measured = "1.5x",
    },
    {
        .id = "smaller-pickle",
        .categories = "pickle|unpickle",
        .tier = HP_LAST_RESORT,
        .text = "Pickle less{in origin}: `hotpickle pickle FILE` shows what fills the data. Leave "
                "out what can be rebuilt, and keep lists of numbers in array.array or numpy.",
        .unsafe = "if pickles already stored must still load",
    },
    {
        .id = "c-json",
        .categories = "deserialize",
        .signs = {PYTHON_JSON_DECODER},
        .text = "JSON is being parsed in Python. Use json.loads without a custom scanner, and "
                "check that the C module (_json, or simplejson's speedups) imports.",
        .unsafe = "if a subclass replaces parse_object or parse_string: C does not call them",
        .measured = "10x",
    },
    {
        .id = "json-dump-file",
        .categories = "serialize",
        .signs = {JSON_DUMP},
        .needs = PYTHON_JSON_ENCODER,
        .text = "json.dump encodes in Python, piece by piece. Write file.write(json.dumps(data)), "
                "without indent, to use the C encoder.",
        .unsafe = "if the whole text does not fit in memory",
        .measured = "4x",
    },
    {
        .id = "json-indent",
        .categories = "serialize",
        .signs = {PYTHON_JSON_ENCODER},
        .unless = JSON_DUMP,
        .text = "JSON is being encoded in Python, usually because of indent. Leave indent out, or "
                "use orjson.dumps with OPT_INDENT_2.",
        .unsafe = "if people read the output, or it is compared byte for byte",
        .measured = "5x",
    },
    {
        .id = "orjson-loads",
        .categories = "deserialize",
        .signs = {{.name = "raw_decode", .file = "json/decoder.py", .witness = "*"},
                  {.name = "scan_once_unicode|scanstring_unicode"}},
        .unless = PYTHON_JSON_DECODER,
        .text = "Parse JSON with orjson.loads in place of json.loads.",
        .unsafe = "with NaN, integers beyond 64 bits, or an object_hook",
        .measured = "1.8x",
    },
    {
        .id = "orjson-dumps",
        .categories = "serialize",
        .signs = {{.name = "encode|iterencode",
                   .file = "json/encoder.py",
                   .witness = "encoder.py:iterencode"},
                  {.name = "encoder_call|encoder_listencode_*"}},
        .unless = PYTHON_JSON_ENCODER,
        .text = "Encode JSON with orjson.dumps in place of json.dumps. It returns bytes.",
        .unsafe = "with NaN, integers beyond 64 bits, or keys that are not strings",
        .measured = "9x",
    },
    {
        .id = "iso-strptime",
        .categories = "deserialize",
        .signs = {{.name = "_strptime*", .file = "_strptime.py"}},
        .text = "strptime runs in Python. If the timestamps{in origin} are ISO 8601, parse them "
                "with datetime.fromisoformat.",
        .unsafe = "for other formats, and for a final Z before Python 3.11",
        .measured = "35x",
    },
    {
        .id = "element-tree",
        .categories = "deserialize",
        .signs = {{.name = "parse|parseString|parseFile",
                   .file = "xml/dom/minidom.py|xml/dom/expatbuilder.py",
                   .witness = "*"}},
        .text = "minidom builds its tree in Python. Parse with xml.etree.ElementTree, which "
                "builds it in C.",
        .unsafe = "if comments or namespace prefixes must survive a round trip",
        .measured = "7x",
    },
    {
        .id = "decode-less",
        .categories = "deserialize",
        .tier = HP_LAST_RESORT,
        .text = "Decode less{in origin}: ask the source for only the fields that are used, and "
                "keep the result while the input is the same.",
        .unsafe = "if callers change the result, or the input changes between calls",
    },
    {
        .id = "encode-less",
        .categories = "serialize",
        .tier = HP_LAST_RESORT,
        .text = "Encode less{in origin}: leave out fields that nobody reads, and keep the encoded "
                "form of what has not changed.",
        .unsafe = "if the data can change without the cache hearing of it",
    },
    {
        .id = "explicit-collect",
        .categories = "gc",
        .signs = {{.name = "gc.collect|gc_collect|gc_collect_impl"}},
        .text = "Each gc.collect() scans every live object. Remove the call{in blame} or make it "
                "rarely; gc.collect(0) scans only the young ones.",
        .unsafe = "if it is there to free cycles that hold files or much memory",
        .measured = "4x",
    },
    {
        .id = "collect-less",
        .categories = "gc",
        .tier = HP_GENERAL,
        .text = "Collect less often with gc.set_threshold(100_000), and call gc.freeze() once the "
                "long-lived objects are built.",
        .unsafe = "if memory is tight: garbage in cycles lives longer",
        .measured = "2x",
    },
    {
        .id = "other-allocator",
        .categories = "alloc",
        .signs = {{.name =
                       "_int_malloc|_int_free*|malloc_consolidate|unlink_chunk|malloc|cfree|free|"
                       "__libc_malloc|__libc_free|__GI___libc_malloc|__GI___libc_free",
                   .module = "libc.*|libc-*"}},
        .text = "This is glibc's malloc. Reuse buffers in the hottest callers, and try jemalloc, "
                "tcmalloc or mimalloc through LD_PRELOAD.",
        .unsafe = "without measuring memory as well: allocators keep different amounts",
    },
    {
        .id = "fewer-allocations",
        .categories = "alloc",
        .tier = HP_GENERAL,
        .text = "Allocate less: reuse large buffers, and hold many small values in arrays, "
                "tuples or classes with __slots__.",
        .unsafe = "if something still refers to a buffer when it is reused",
    },
    {
        .id = "gil-contention",
        .categories = "lock",
        .signs = {{.name = "take_gil|drop_gil"}},
        .signs_are_callers = true,
        .needs = {.name = "*futex*|*pthread_cond_*wait*"},
        .text = "Threads are passing the GIL back and forth. Use fewer threads, do I/O in larger "
                "pieces, and move computation to processes.",
        .unsafe = "if the threads share state that processes could not",
    },
    {
        .id = "lock-less",
        .categories = "lock",
        .tier = HP_GENERAL,
        .text = "Take locks less often: hand work over in batches, give each thread its own "
                "state, or run fewer threads. `hotpickle explain lock` shows the callers.",
        .unsafe = "if one lock is what keeps the items in order",
    },
};

const struct hp_advice_rule *hp_advice_rule_at(size_t index) {
    return index < HP_COUNT(rules) ? &rules[index] : hp_library_advice_at(index - HP_COUNT(rules));
}
