/* The categories. A rule names entry points, and inner functions too where a cut table or a broken
 * stack may show only those. tests/unit/test_rules.c has matches and look-alikes. */
#include "rules/rules.h"

#define PYTHON(file_, name_)                                                                       \
    { .file = (file_), .name = (name_) }
#define WITNESSED(file_, name_, witness_)                                                          \
    { .file = (file_), .name = (name_), .witness = (witness_) }
#define DISTINCT(file_, name_) WITNESSED(file_, name_, "*")
#define SYMBOL(name_)                                                                              \
    { .name = (name_) }
#define SYMBOL_IN(module_, name_)                                                                  \
    { .module = (module_), .name = (name_) }
#define RULE(category_, part_, ...)                                                                \
    { .category = (category_), .part = (part_), .pattern = __VA_ARGS__ }
#define DECODE(part, ...) RULE("deserialize", part, __VA_ARGS__)
#define ENCODE(part, ...) RULE("serialize", part, __VA_ARGS__)

#define PICKLE_OBJECT "_pickle.*|cPickle.*"
#define INTERPRETER "python*|libpython*" /* Debian and Ubuntu link _pickle into it */
#define CPYTHON INTERPRETER "|*.cpython-*|gc.c|gcmodule.c"
#define PANDAS_JSON "pandas/io/json/_json.py|pandas/io/json/json.py|pandas/io/json.py"

// clang-format off
static const struct hp_rule rules[] = {
    DECODE("json", WITNESSED("json/__init__.py|simplejson/__init__.py", "load|loads",
                             "decoder.py:raw_decode")),
    DECODE("json", WITNESSED("json/decoder.py|simplejson/decoder.py",
                             "decode|raw_decode|JSONObject|JSONArray|py_scanstring",
                             "decoder.py:raw_decode")),
    DECODE("json", DISTINCT("json/scanner.py|simplejson/scanner.py", "scan_once|_scan_once")),
    DECODE("json", PYTHON("flask/json/provider.py", "loads")),
    DECODE("json", DISTINCT(PANDAS_JSON, "read_json")),
    DECODE("json", PYTHON("jsonpickle/unpickler.py", "decode|restore")),
    DECODE("json", SYMBOL("pandas.*json.*loads|simplejson._speedups.scanstring|ujson.decode|"
                          "cjson.decode|pydantic_core*.from_json|jiter*.from_json")),
    DECODE("json", SYMBOL("orjson.loads|ujson.loads|ujson.load|rapidjson.loads|_json.scanstring|"
                          "msgspec*.Decoder.decode|msgspec*.json_decode|scan_once_unicode|"
                          "scanstring_unicode|ujson_loads|orjson::deserialize*|yyjson_read*")),
    DECODE("json", SYMBOL_IN("_json.*", "scanner_call|_parse_*_unicode|_match_number_unicode")),
    DECODE("yaml", WITNESSED("yaml/__init__.py", "load|load_all|*_load|*_load_all",
                             "constructor.py:construct_document")),
    DECODE("yaml", PYTHON("ruamel/yaml/main.py", "load|load_all|safe_load")),
    DECODE("yaml", DISTINCT("yaml/constructor.py", "get_single_data|construct_document")),
    DECODE("yaml", DISTINCT("yaml/composer.py", "get_single_node|compose_*")),
    DECODE("yaml", DISTINCT("yaml/scanner.py", "check_token|fetch_more_tokens|scan_plain")),
    DECODE("yaml", WITNESSED("yaml/constructor.py", "construct_object|construct_mapping",
                             "constructor.py:construct_object")),
    DECODE("yaml", WITNESSED("yaml/reader.py", "forward|peek|prefix", "scanner.py:*_token*|scan_*")),
    DECODE("yaml", DISTINCT("yaml/scanner.py", "need_more_tokens|stale_possible_simple_keys|"
                                               "scan_to_next_token|scan_plain_spaces")),
    DECODE("yaml", SYMBOL("yaml_parser_*|*_yaml.CParser.get_*")),
    DECODE("xml", DISTINCT("xml/etree/ElementTree.py", "XML|parse|iterparse|feed|fromstringlist")),
    DECODE("xml", DISTINCT("xml/dom/minidom.py|xml/dom/expatbuilder.py", "parse|parseString")),
    DECODE("xml", DISTINCT("xml/sax/expatreader.py", "parse|feed")),
    DECODE("xml", DISTINCT("html/parser.py|html/HTMLParser.py", "goahead")),
    DECODE("xml", PYTHON("html5lib/html5parser.py", "parse|_parse|mainLoop")),
    DECODE("xml", PYTHON("xmltodict.py", "parse")),
    DECODE("xml", PYTHON("bs4/__init__.py", "_feed")),
    DECODE("xml", SYMBOL("lxml.etree._FeedParser.feed|lxml.etree.fromstring|lxml.etree.parse")),
    DECODE("xml", SYMBOL("pyexpat.xmlparser.Parse*|xml.etree.ElementTree.XMLParser.*|XML_Parse*|"
                         "xmlParse*|xmlCtxtRead*|htmlParse*")),
    DECODE("xml", SYMBOL_IN("libexpat*|pyexpat*", "doContent|*_contentTok")),
    DECODE("msgpack", PYTHON("msgpack/__init__.py|msgpack/fallback.py", "unpack|unpackb|_unpack")),
    DECODE("msgpack", SYMBOL("msgpack*.unpackb|__pyx_*msgpack*unpackb|__pyx_*msgpack*Unpacker*")),
    DECODE("msgpack", SYMBOL_IN("_cmsgpack*", "unpack_execute*")),
    DECODE("protobuf", SYMBOL("*.ParseFromString|*.MergeFromString|FromString|_upb_Decoder_*|"
                              "upb_Decode")),
    DECODE("protobuf", DISTINCT("protobuf/json_format.py", "Parse|ParseDict|ConvertMessage")),
    DECODE("protobuf", DISTINCT("protobuf/message.py|protobuf/internal/python_message.py",
                                "ParseFromString|MergeFromString|InternalParse")),
    DECODE("csv", PYTHON("csv.py", "__next__|next")),
    DECODE("csv", DISTINCT("pandas/io/parsers/readers.py|pandas/io/parsers.py",
                           "read_csv|read_table|parser_f")),
    DECODE("csv", SYMBOL("pandas.*.TextReader.read*|tokenize_bytes")),
    DECODE("excel", DISTINCT("pandas/io/excel/_base.py|pandas/io/excel.py", "read_excel")),
    DECODE("excel", DISTINCT("openpyxl/reader/excel.py", "load_workbook")),
    DECODE("excel", DISTINCT("xlrd/__init__.py", "open_workbook")),
    DECODE("parquet", DISTINCT("pandas/io/parquet.py", "read_parquet")),
    DECODE("parquet", PYTHON("pyarrow/parquet/core.py|pyarrow/parquet.py", "read_table")),
    DECODE("bson", PYTHON("bson/__init__.py", "decode|decode_all|_decode_all*|_bson_to_dict")),
    DECODE("bson", SYMBOL("bson._cbson.*decode_all|bson._cbson._*_to_dict")),
    DECODE("csv", SYMBOL_IN("_csv.*", "Reader_iternext|parse_process_char")),
    DECODE("toml", WITNESSED("tomllib/_parser.py|tomli/_parser.py", "load|loads",
                             "_parser.py:key_value_rule")),
    DECODE("toml", PYTHON("toml/decoder.py|tomlkit/api.py", "load|loads|parse")),
    DECODE("literal", PYTHON("ast.py", "literal_eval")),
    DECODE("numpy", PYTHON("numpy/lib/*npyio*.py", "load|loadtxt|genfromtxt")),
    DECODE("datetime", WITNESSED("dateutil/parser/_parser.py|dateutil/parser.py", "parse|_parse",
                                 "_parser.py:get_token|_parse_numeric_token|_build_naive")),
    DECODE("datetime", DISTINCT("dateutil/parser/isoparser.py", "func|isoparse")),
    DECODE("datetime", PYTHON("_strptime.py", "_strptime*")),
    DECODE("datetime", SYMBOL("strptime|*.strptime|fromisoformat|*.fromisoformat|"
                              "datetime_strptime|datetime_fromisoformat|ciso8601.parse_*|"
                              "pandas.*.array_to_datetime|pandas.*.array_strptime")),
    DECODE("datetime", DISTINCT("email/utils.py", "parsedate_to_datetime")),
    DECODE("datetime", DISTINCT("pandas/core/tools/datetimes.py", "to_datetime")),
    DECODE("datetime", DISTINCT("django/utils/dateparse.py", "parse_*")),
    DECODE("datetime", DISTINCT("*/api_client.py", "__deserialize_dat*")),
    DECODE("datetime", PYTHON("botocore/utils.py", "parse_timestamp")),
    DECODE(NULL, WITNESSED("*/api_client.py", "deserialize", "api_client.py:__deserialize*")),
    DECODE(NULL, PYTHON("kubernetes*/client/api_client.py", "deserialize")),
    DECODE("model", DISTINCT("*/api_client.py", "__deserialize|__deserialize_model")),
    DECODE(NULL, WITNESSED("botocore/parsers.py", "parse|_do_parse", "parsers.py:_parse_shape")),
    DECODE("model", DISTINCT("botocore/parsers.py", "_parse_shape|_handle_structure")),
    DECODE("model", PYTHON("boto3/dynamodb/types.py", "deserialize")),
    DECODE("model", PYTHON("pydantic/main.py|pydantic/v1/main.py|pydantic/type_adapter.py",
                           "__init__|model_validate*|validate_model|parse_obj|parse_raw|"
                           "validate_python|validate_json")),
    DECODE("model", SYMBOL("pydantic_core*.SchemaValidator.validate_*")),
    DECODE("model", WITNESSED("marshmallow/schema.py", "load|loads|_do_load|_deserialize",
                              "schema.py:_do_load")),
    DECODE("model", WITNESSED("rest_framework/serializers.py",
                              "is_valid|run_validation|to_internal_value",
                              "serializers.py:to_internal_value")),
    DECODE("model", PYTHON("django/db/models/base.py", "from_db")),
    DECODE("model", PYTHON("django/core/serializers/*.py", "Deserializer|deserialize")),
    DECODE("model", PYTHON("sqlalchemy/orm/loading.py", "_instance")),
    DECODE("model", PYTHON("cattr*/converters.py", "structure")),
    DECODE("model", PYTHON("dacite/core.py", "from_dict")),
    DECODE("model", DISTINCT("dataclasses_json/core.py", "_decode_dataclass")),
    DECODE("model", DISTINCT("*/model_utils.py", "deserialize_model")),
    DECODE("model", PYTHON("msrest/serialization.py|azure/*/_serialization.py", "_deserialize")),
    DECODE("model", DISTINCT("mongoengine/base/document.py", "_from_son")),

    ENCODE("json", WITNESSED("json/__init__.py|simplejson/__init__.py", "dump|dumps",
                             "encoder.py:iterencode|_iterencode*")),
    ENCODE("json", WITNESSED("json/encoder.py|simplejson/encoder.py",
                             "encode|iterencode|_iterencode*", "encoder.py:iterencode|_iterencode*")),
    ENCODE("json", PYTHON("flask/json/provider.py|flask/json/__init__.py", "dumps|jsonify")),
    ENCODE("json", DISTINCT(PANDAS_JSON, "to_json")),
    ENCODE("json", PYTHON("jsonpickle/pickler.py", "encode|flatten")),
    ENCODE("json", SYMBOL("pandas.*json.*dumps|_json.encode_basestring*|ujson.encode|cjson.encode|"
                          "simplejson._speedups.encode_basestring*|ascii_escape_unicode|"
                          "pydantic_core*.to_json")),
    ENCODE("json", SYMBOL("orjson.dumps|ujson.dumps|ujson.dump|rapidjson.dumps|ujson_dumps|"
                          "msgspec*.Encoder.encode|msgspec*.json_encode|encoder_listencode_*|"
                          "py_encode_basestring*|orjson::serialize*|<orjson::serialize*")),
    ENCODE("json", SYMBOL_IN("_json.*", "encoder_call|encoder_encode_*")),
    ENCODE("yaml", WITNESSED("yaml/__init__.py", "dump|dump_all|safe_dump|safe_dump_all",
                             "representer.py:represent_data")),
    ENCODE("yaml", PYTHON("ruamel/yaml/main.py", "dump|dump_all")),
    ENCODE("yaml", DISTINCT("yaml/representer.py", "represent|represent_data")),
    ENCODE("yaml", WITNESSED("yaml/serializer.py", "serialize|serialize_node",
                             "serializer.py:serialize_node")),
    ENCODE("yaml", DISTINCT("yaml/emitter.py", "analyze_scalar|write_plain|need_more_events")),
    ENCODE("yaml", SYMBOL("yaml_emitter_*|*_yaml.CEmitter.serialize")),
    ENCODE("xml", DISTINCT("xml/etree/ElementTree.py", "tostring|write|_serialize_xml")),
    ENCODE("xml", DISTINCT("xml/dom/minidom.py", "toxml|toprettyxml|writexml")),
    ENCODE("xml", PYTHON("xmltodict.py", "unparse")),
    ENCODE("xml", SYMBOL("xmlNodeDumpOutput*|xmlOutputBufferWrite*|xmlSerializeText")),
    ENCODE("msgpack", PYTHON("msgpack/__init__.py|msgpack/fallback.py", "pack|packb|_pack")),
    ENCODE("msgpack", SYMBOL("msgpack*.Packer.pack|__pyx_*msgpack*6Packer*|msgpack_pack_*")),
    ENCODE("protobuf", SYMBOL("*.SerializeToString|*.SerializePartialToString|upb_Encode")),
    ENCODE("protobuf", SYMBOL_IN("_message.*", "encode_message|encode_scalar|encode_field")),
    ENCODE("protobuf", DISTINCT("protobuf/json_format.py",
                                "MessageToDict|MessageToJson|_MessageToJsonObject")),
    ENCODE("protobuf", DISTINCT("protobuf/internal/python_message.py", "Serialize*ToString")),
    ENCODE("csv", SYMBOL("_csv.writer.writerow*|csv_writerow*")),
    ENCODE("csv", PYTHON("csv.py", "writerow|writerows")),
    ENCODE("csv", DISTINCT("pandas/core/generic.py", "to_csv")),
    ENCODE("csv", SYMBOL("pandas.*.write_csv_rows")),
    ENCODE("excel", DISTINCT("pandas/core/generic.py|pandas/core/frame.py", "to_excel")),
    ENCODE("excel", DISTINCT("openpyxl/writer/excel.py", "save_workbook")),
    ENCODE("parquet", DISTINCT("pandas/io/parquet.py", "to_parquet")),
    ENCODE("parquet", PYTHON("pyarrow/parquet/core.py|pyarrow/parquet.py", "write_table")),
    ENCODE("bson", PYTHON("bson/__init__.py", "encode|_dict_to_bson")),
    ENCODE("bson", SYMBOL("bson._cbson._dict_to_bson")),
    ENCODE("numpy", PYTHON("numpy/lib/*npyio*.py", "save|savez*|savetxt")),
    ENCODE("model", PYTHON("dataclasses.py", "asdict|astuple|_asdict_inner|_astuple_inner")),
    ENCODE("model", PYTHON("attr/_funcs.py", "asdict|astuple")),
    ENCODE("model", PYTHON("pydantic/main.py|pydantic/v1/main.py|pydantic/type_adapter.py",
                           "model_dump*|dict|json|dump_python|dump_json")),
    ENCODE("model", SYMBOL("pydantic_core*.SchemaSerializer.to_*")),
    ENCODE("model", DISTINCT("fastapi/encoders.py", "jsonable_encoder")),
    ENCODE("model", WITNESSED("marshmallow/schema.py", "dump|dumps|_serialize",
                              "schema.py:_serialize")),
    ENCODE("model", DISTINCT("rest_framework/serializers.py", "to_representation")),
    ENCODE("model", PYTHON("django/core/serializers/*.py", "serialize")),
    ENCODE("model", DISTINCT("*/api_client.py", "sanitize_for_serialization")),
    ENCODE("model", PYTHON("kubernetes*/client/models/*.py", "to_dict")),
    ENCODE("model", DISTINCT("botocore/serialize.py", "serialize_to_request")),
    ENCODE("model", PYTHON("cattr*/converters.py", "unstructure")),
    ENCODE("model", PYTHON("dataclasses_json/core.py", "_asdict")),
    ENCODE("model", PYTHON("boto3/dynamodb/types.py", "serialize")),

    RULE("deepcopy", NULL, PYTHON("copy.py", "deepcopy|_deepcopy_*")),

    RULE("pickle", NULL, SYMBOL("_pickle.dump*|cPickle.dump*|*Pickler.dump|_pickle_dump*|"
                                "_pickle_Pickler_dump*|cpm_dump*|_Pickler_*|PyMemoTable_*|"
                                "_PyMemoTable_*|batch_list_exact|batch_dict_exact")),
    RULE("pickle", NULL, SYMBOL_IN(PICKLE_OBJECT, "dump|save|save_*|batch_*|memo_put|memo_get|"
                                                  "store_tuple_elements|Pickler_dealloc")),
    RULE("pickle", NULL, SYMBOL_IN(INTERPRETER, "save|save_tuple|save_dict|save_list|save_long|"
                                                "save_float|save_unicode|save_bytes|save_global|"
                                                "save_reduce|batch_dict|batch_list|memo_put|"
                                                "memo_get|store_tuple_elements")),
    RULE("pickle", NULL, PYTHON("pickle.py", "dump|dumps|_dump|_dumps|save|save_*|_batch_*")),
    RULE("pickle", NULL, DISTINCT("cloudpickle/cloudpickle*.py|dill/_dill.py|"
                                  "joblib/numpy_pickle.py", "dump|dumps")),
    RULE("pickle", NULL, DISTINCT("multiprocessing/reduction.py|billiard/reduction.py",
                                  "dump|dumps")),
    RULE("pickle", NULL, DISTINCT("pandas/io/pickle.py", "to_pickle")),
    RULE("pickle", NULL, PYTHON("torch/serialization.py", "save")),

    RULE("unpickle", NULL, SYMBOL("_pickle.load*|cPickle.load*|*Unpickler.load|_pickle_load*|"
                                  "_pickle_Unpickler_load*|_pickle_Unpickler_find_class*|"
                                  "cpm_load*|_Unpickler_*|Pdata_p*|Pdata_clear|Pdata_grow")),
    RULE("unpickle", NULL, SYMBOL_IN(PICKLE_OBJECT, "load|load_*|do_append|do_setitems|"
                                                    "calc_binint|Unpickler_dealloc")),
    RULE("unpickle", NULL, SYMBOL_IN(INTERPRETER, "load|load_bin*|load_counted_*|load_long_bin*|"
                                                  "load_memoize|load_reduce|load_newobj|load_build|"
                                                  "do_append|do_setitems|calc_binint")),
    RULE("unpickle", NULL, PYTHON("pickle.py", "load|loads|_load|_loads|load_*")),
    RULE("unpickle", NULL, DISTINCT("dill/_dill.py|joblib/numpy_pickle.py", "load|loads")),
    RULE("unpickle", NULL, DISTINCT("pandas/io/pickle.py", "read_pickle")),
    RULE("unpickle", NULL, PYTHON("torch/serialization.py", "load")),
    RULE("unpickle", NULL, DISTINCT("torch/serialization.py", "_legacy_load")),

    RULE("import", NULL, PYTHON("importlib/_bootstrap*.py|_frozen_importlib*.py", NULL)),
    RULE("import", NULL, DISTINCT("importlib/_bootstrap.py", "_find_and_load*|_handle_fromlist")),
    RULE("import", NULL, DISTINCT("importlib/__init__.py", "import_module")),
    RULE("import", NULL, SYMBOL("__import__|builtins.__import__|_imp.*|builtin___import__*|"
                                "PyImport_Import*|import_find_and_load*|_PyEval_ImportName|"
                                "unmarshal_frozen_code|_imp_create_dynamic*|_imp_exec_dynamic*|"
                                "imp.load_*|imp.find_module")),
    /* A web page takes "<frozen importlib._bootstrap>" for a tag, and shows only the name. */
    RULE("import", NULL, SYMBOL("_find_and_load*|_handle_fromlist|_gcd_import|_load_unlocked")),

    RULE("regex", NULL, PYTHON("sre_compile.py|sre_parse.py", "compile|_compile*|_code|parse|"
                                                              "_parse|_parse_sub|_optimize_charset")),
    RULE("regex", NULL, WITNESSED("re/_compiler.py", "compile|_compile*|_code|_optimize_charset",
                                  "_compiler.py:_code|_optimize_charset|_compile_info")),
    RULE("regex", NULL, PYTHON("re/_parser.py", "parse|_parse")),
    RULE("regex", NULL, DISTINCT("re/_parser.py", "_parse_sub")),
    RULE("regex", NULL, SYMBOL("_sre.compile|_sre_compile*")),

    RULE("gc", NULL, SYMBOL("gc.collect|<GC>|gc_collect_*|_Py_RunGC|PyGC_Collect|_PyGC_Collect*|"
                            "collect_with_callback|collect_generations|deduce_unreachable|"
                            "move_unreachable|update_refs|subtract_refs|visit_decref|"
                            "visit_reachable|subtype_traverse|untrack_dicts|untrack_tuples")),
    RULE("gc", NULL, SYMBOL_IN(CPYTHON, "collect|gc_collect|*_traverse|tupletraverse")),

    RULE("alloc", NULL, SYMBOL("malloc|calloc|realloc|free|cfree|memalign|posix_memalign|"
                               "aligned_alloc|__libc_malloc|__libc_calloc|__libc_realloc|"
                               "__libc_free|__GI___libc_*alloc|__GI___libc_free|_int_malloc|"
                               "_int_free*|_int_realloc|_int_memalign|malloc_consolidate|"
                               "unlink_chunk|sysmalloc|tcache_*|operator new*|operator delete*|"
                               "tc_*alloc|tc_*free|tc_new*|tc_delete*|tcmalloc::*|je_*alloc*|"
                               "je_free|mi_*alloc*|mi_free*")),
    RULE("alloc", NULL, SYMBOL("*PyObject_Malloc|*PyObject_Calloc|*PyObject_Realloc|*PyObject_Free|"
                               "PyMem_*|_PyMem_*|pymalloc_*|allocate_from_new_pool|new_arena")),
    RULE("alloc", NULL, SYMBOL("page_fault|*exc_page_fault|*do_page_fault|do_user_addr_fault|"
                               "handle_mm_fault|__handle_mm_fault|do_anonymous_page|"
                               "post_alloc_hook|clear_page_*|get_page_from_freelist")),

    RULE("lock", NULL, SYMBOL("*pthread_mutex_*lock*|*pthread_rwlock_*lock*|pthread_spin_*lock|"
                              "__lll_*lock*|_raw_spin_*lock*|*queued_spin_lock_slowpath|"
                              "futex_wake|mutex_lock|mutex_unlock|mutex_enter|take_gil|drop_gil")),

    RULE("wait", NULL, SYMBOL("(idle)|time.sleep|*.lock.acquire*|*.lock.__enter__|*.RLock.acquire|"
                              "*.RLock.__enter__|*.SemLock.acquire|*.SemLock.__enter__|"
                              "_queue.SimpleQueue.get|_thread._ThreadHandle.join|select.select|"
                              "select.*.poll|select.kqueue.control|*.GetQueuedCompletionStatus|"
                              "_winapi.WaitFor*|posix.wait*|posix.read|posix.system|posix.fsync|"
                              "builtins.input|_signal.pause|_signal.sigwait|fcntl.flock")),
    RULE("wait", NULL, SYMBOL("_socket.socket.recv*|_socket.socket.*accept|_socket.socket.connect*|"
                              "_socket.getaddrinfo|_socket.gethostby*|_ssl.*.read|"
                              "_ssl.*.do_handshake|psycopg2*.cursor.execute*|_mysql.*.query|"
                              "MySQLdb*.query|pyodbc.Cursor.execute*|*Oracle.Cursor.execute*|"
                              "pycurl.Curl.perform|_subprocess.WaitForSingleObject")),
    /* Before Python 3.5, cProfile did not say whose a builtin is. */
    RULE("wait", NULL, SYMBOL("sleep|waitpid|raw_input|<built-in method acquire>|"
                              "<built-in method do_handshake>")),
    RULE("wait", NULL, PYTHON("threading.py", "wait|_wait_for_tstate_lock|join")),
    RULE("wait", NULL, PYTHON("selectors.py", "select")),
    RULE("wait", NULL, PYTHON("socket.py", "readinto|accept|getaddrinfo|create_connection")),
    RULE("wait", NULL, PYTHON("ssl.py", "read|recv|recv_into|do_handshake")),
    RULE("wait", NULL, PYTHON("subprocess.py", "_try_wait|wait|communicate|_readerthread")),
    RULE("wait", NULL, DISTINCT("multiprocessing/resource_tracker.py", "main")),
    RULE("wait", NULL, PYTHON("multiprocessing/connection.py", "_recv|wait")),
    RULE("wait", NULL, SYMBOL("do_idle|cpu_startup_entry|cpu_idle*|cpuidle_*|default_idle*|"
                              "intel_idle*|native_safe_halt|pv_native_safe_halt|time_sleep|"
                              "*nanosleep|poll|__poll|__GI___poll|select|__select|epoll_*wait|"
                              "_PyMutex_LockTimed|_thread_lock_acquire*|lock_PyThread_acquire_lock|"
                              "__futex_abstimed_wait*|*pthread_cond_*wait*|pthread_cond_signal")),
};
// clang-format on

const struct hp_rule *hp_builtin_rule(size_t index) {
    return index < HP_COUNT(rules) ? &rules[index] : NULL;
}
