#include "model/path.h"
#include "reports.h"

#define STDLIB "/usr/lib/python3.12/"
#define PACKAGES STDLIB "site-packages/"

struct example {
    const char *category; /* NULL for a look-alike */
    const char *stack;    /* folded; the claim is about all of its time */
};

static void check(const struct example *examples, size_t count) {
    for (const struct example *example = examples; example < examples + count; example++) {
        struct hp_loaded loaded = {0};
        struct hp_error err;
        char *text = hp_format("outer;%s 1\n", example->stack);
        assert_true(load_bytes(hp_str(text), "folded", &loaded, &err));
        struct hp_analysis *analysis = analyze(&loaded);
        const struct hp_diagnosis *d = &analysis->diagnoses.at[0];
        if (d->categories.len != (example->category != NULL) ||
            (example->category && !hp_category_named(d, example->category)))
            fail_msg("%s gave %zu categories, first %s", example->stack, d->categories.len,
                     d->categories.len ? d->categories.at[0].name : "none");
        hp_analysis_free(analysis);
        hp_loaded_clear(&loaded);
        free(text);
    }
}

static void real_names_find_their_category(void **state) {
    (void)state;
    static const struct example examples[] = {
        {"deserialize", "loads (" STDLIB "json/__init__.py:1)"},
        {"deserialize", "loads (__init__.py:1);raw_decode (decoder.py:1)"},
        {"deserialize", "parse (" PACKAGES "dateutil/parser/_parser.py:1)"},
        {"deserialize", "load (" PACKAGES "yaml/__init__.py:1)"},
        {"deserialize", "load (" PACKAGES "marshmallow/schema.py:1)"},
        {"deserialize", "parse (/var/runtime/botocore/parsers.py:1)"},
        {"deserialize", "<built-in method ujson.loads>"},
        {"deserialize", "read (app.py:1);<built-in method marshal.loads>"},
        {"deserialize", "<method 'read' of 'pandas._libs.parsers.TextReader' objects>"},
        {"deserialize", "read_json (" PACKAGES "pandas/io/json/json.py:1)"},
        {"deserialize", "load_workbook (" PACKAGES "openpyxl/reader/excel.py:1)"},
        {"deserialize", "<built-in method bson._cbson._decode_all>"},
        {"deserialize", "stale_possible_simple_keys (scanner.py:1)"},
        {"serialize", "ascii_escape_unicode"},
        {"serialize", "<_json.encode_basestring_ascii>"},
        {"serialize", "to_parquet (" PACKAGES "pandas/io/parquet.py:1)"},
        {"deepcopy", "deepcopy (C:\\Users\\me\\miniforge3\\envs\\job\\lib\\copy.py:1)"},
        {"deepcopy", "deepcopy (C:\\\\Python38\\\\lib\\\\copy.py:1)"},
        {"deepcopy", "deepcopy (.../python3.8/copy.py:1)"},
        {"pickle", "save (/usr/bin/python3.11)"},
        {"unpickle", "load_counted_binunicode (/usr/bin/python3.11)"},
        {"wait", "<built-in method acquire>"},
        {"serialize", "serialize (" PACKAGES "yaml/serializer.py:1)"},
        {"serialize", "<method 'SerializeToString' of 'google._upb._message.Message' objects>"},
        {"serialize", "asdict (" STDLIB "dataclasses.py:1)"},
        {"deepcopy", "deepcopy (c:\\python26\\lib\\copy.py:144)"},
        {"pickle", "<method 'dump' of '_pickle.Pickler' objects>"},
        {"pickle", "<cPickle.dumps>"},
        {"pickle", "_pickle_Pickler_dump.lto_priv.0;save"},
        {"unpickle", "_Unpickler.load_build (pickle.py:1)"},
        {"import", "_compile_bytecode (<frozen importlib._bootstrap_external>:1);"
                   "<built-in method marshal.loads>"},
        {"import", "plugins (app.py:3);<module> (urllib.py:33)"},
        {"regex", "parse (" STDLIB "re/_parser.py:1)"},
        {"regex", "compile (sre_compile.py:1)"},
        {"gc", "gc_collect_main.lto_priv.0"},
        {"gc", "_PyObject_GC_Malloc;collect_generations"},
        {"alloc", "cfree@GLIBC_2.2.5"},
        {"lock", "__pthread_rwlock_rdlock"},
        {"wait", "<method 'acquire' of '_thread.lock' objects>"},
        {"wait", "(idle)"},
        {"wait", "communicate (" STDLIB "subprocess.py:1)"},
        {"wait", "main (multiprocessing/resource_tracker.py:1)"},
    };
    check(examples, HP_COUNT(examples));
}

static void look_alikes_match_nothing(void **state) {
    (void)state;
    static const struct example examples[] = {
        {NULL, "deepcopy (/srv/app/numeric.py:1);loads (/srv/app/numeric.py:2)"},
        {NULL, "deepcopy (/srv/app/copy.py:1);dumps (/srv/app/pickle.py:1)"},
        {NULL, "loads (__init__.py:1)"},
        {NULL, "deepcopy (/srv/app/lib/copy.py:1);save (/opt/libimage.so);acquire"},
        {NULL, "save;load;dump;r_object"},
        {NULL, "_compile (" STDLIB "re/__init__.py:1);<built-in method builtins.compile>"},
        {NULL, "copy (" STDLIB "copy.py:1);_reconstruct (" STDLIB "copy.py:2)"},
        {NULL, "PickleError (" STDLIB "pickle.py:1)"},
        {NULL, "_run_code (<frozen runpy>:1);<module> (job.py:1)"},
        {NULL, "PyDict_Copy;_copy_from_user;copy_page_to_iter;io.copyBuffer;json.Unmarshal"},
        {NULL, "PyObject_GC_UnTrack;PyObject_IS_GC;_PyObject_GC_New;symtable_visit_expr"},
        {NULL, "ERR_load_strings_const;xas_load;PyArg_ParseTupleAndKeywords;_PyPegen_parse"},
        {NULL, "__raw_callee_save___pv_queued_spin_unlock;_pickle_exec;sre_ucs1_match"},
    };
    check(examples, HP_COUNT(examples));
}

static void libraries_are_known_outside_site_packages(void **state) {
    (void)state;
    static const char *const libraries[] = {
        "_pytest/main.py",
        "/var/runtime/botocore/client.py",
        "/var/task/yaml/scanner.py",
        "/opt/spark/python/lib/pyspark.zip/pyspark/worker.py",
        "/usr/share/pyshared/nova/api.py",
    };
    static const char *const own[] = {
        "/var/task/handler.py",          "/home/me/python_shop/lib/orders.py",
        "/home/me/django/shop/views.py", "C:\\shop\\lib\\orders.py",
        "/home/me/python3.8/job.py",
    };
    for (size_t i = 0; i < HP_COUNT(libraries); i++)
        assert_int_equal(hp_path_place(hp_str(libraries[i])).owner, HP_OWNER_PACKAGE);
    for (size_t i = 0; i < HP_COUNT(own); i++)
        assert_int_equal(hp_path_place(hp_str(own[i])).owner, HP_OWNER_USER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_names_find_their_category),
        cmocka_unit_test(look_alikes_match_nothing),
        cmocka_unit_test(libraries_are_known_outside_site_packages),
    };
    return cmocka_run_group_tests_name("rules", tests, NULL, NULL);
}
