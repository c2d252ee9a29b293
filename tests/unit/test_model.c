#include "reports.h"

#include "model/path.h"

static void add(struct hp_loaded *loaded, const char *text) {
    struct hp_loaded one = {0};
    struct hp_error err;
    assert_true(load_bytes(hp_str(text), NULL, &one, &err));
    hp_loaded_merge(loaded, &one);
}

static void recursive_frame_is_charged_once(void **state) {
    (void)state;
    struct hp_loaded loaded = {0};
    const struct hp_profile *p = load_text("main;f;g;f;g 3\nmain;f 2\nmain 5\n", &loaded);
    assert_near(function_named(p, "f")->total, 5);
    assert_near(function_named(p, "g")->self, 3);
    assert_near(p->edges.at[p->first_out[function_id(p, "f")]].total, 3);
    hp_loaded_clear(&loaded);
}

static void merging_in_any_order_gives_the_same_graph(void **state) {
    (void)state;
    const char *parts[] = {"a;b 1\nz;y 4\n", "z;b;a 2\na;b 7\n", "y;a 3\nz 1\n"};
    struct hp_loaded left = {0}, right = {0}, pair = {0};
    for (int i = 0; i < 3; i++)
        add(&left, parts[i]);
    add(&pair, parts[1]);
    add(&pair, parts[0]);
    add(&right, parts[2]);
    hp_loaded_merge(&right, &pair);
    char *first = whole_graph(&left), *second = whole_graph(&right);
    assert_string_equal(first, second);
    assert_contains(first, "\"total\":18");
    free(first);
    free(second);
}

static size_t count_functions(const char *first, const char *second, const char *name) {
    struct hp_loaded loaded = {0};
    add(&loaded, first);
    add(&loaded, second);
    hp_analysis_free(analyze(&loaded));
    const struct hp_profile *p = loaded.profiles.at[0];
    size_t count = 0;
    for (hp_function_id f = 0; f < p->functions.len; f++)
        count += hp_str_is(hp_name_of(p, f), name);
    hp_loaded_clear(&loaded);
    return count;
}

#define TABLE "ncalls tottime percall cumtime percall filename:lineno(function)\n"
#define ROW(key) "1 0.100 0.100 0.100 0.100 " key "\n"

static void a_function_stays_one_across_hosts_and_releases(void **state) {
    (void)state;
    assert_int_equal(count_functions(TABLE ROW("/usr/lib/python3.9/copy.py:128(deepcopy)"),
                                     TABLE ROW("C:\\Python312\\Lib\\copy.py:118(deepcopy)"),
                                     "deepcopy"),
                     1);
    assert_int_equal(count_functions(TABLE ROW("/srv/releases/20240101/job.py:5(run)"),
                                     TABLE ROW("/srv/releases/20240202/job.py:9(run)"), "run"),
                     1);
    assert_int_equal(count_functions(TABLE ROW("/srv/shop/views.py:5(get)"),
                                     TABLE ROW("/opt/build/shop/views.py:7(get)"), "get"),
                     1);
}

static void different_functions_of_one_name_stay_apart(void **state) {
    (void)state;
    assert_int_equal(count_functions(TABLE ROW("/srv/a/m.py:5(__init__)")
                                         ROW("/srv/a/m.py:9(__init__)"),
                                     TABLE ROW("/opt/a/m.py:9(__init__)"), "__init__"),
                     2);
    assert_int_equal(count_functions(TABLE ROW("/srv/users/views.py:5(get)"),
                                     TABLE ROW("/srv/orders/views.py:5(get)"), "get"),
                     2);
    assert_int_equal(count_functions(TABLE ROW("/srv/users/api/views.py:5(get)")
                                         ROW("/srv/wsgi.py:1(app)"),
                                     TABLE ROW("/srv/orders/api/views.py:5(get)"), "get"),
                     2);
}

static void different_units_are_never_added(void **state) {
    (void)state;
    struct hp_loaded loaded = {0};
    add(&loaded, "a;b 1\n");
    add(&loaded, TABLE ROW("m.py:1(f)"));
    assert_int_equal(loaded.profiles.len, 2);
    hp_loaded_clear(&loaded);
}

static void a_path_tells_whose_code_it_is(void **state) {
    (void)state;
    const struct {
        const char *path, *relative;
        enum hp_owner owner;
    } cases[] = {
        {"/opt/env/lib/python3.12/site-packages/yaml/loader.py", "yaml/loader.py",
         HP_OWNER_PACKAGE},
        {"/usr/lib64/python2.7/json/decoder.py", "json/decoder.py", HP_OWNER_STDLIB},
        {"c:\\python26\\lib\\copy.py", "copy.py", HP_OWNER_STDLIB},
        {"/srv/app/lib/copy.py", "/srv/app/lib/copy.py", HP_OWNER_USER},
        {"re/_parser.py", "re/_parser.py", HP_OWNER_STDLIB},
        {"<ipython-input-3-ab>", "<ipython-input-3-ab>", HP_OWNER_USER},
        {"<string>", "<string>", HP_OWNER_NOBODY},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct hp_place place = hp_path_place(hp_str(cases[i].path));
        assert_int_equal(place.owner, cases[i].owner);
        assert_string_equal(place.relative.at, cases[i].relative);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursive_frame_is_charged_once),
        cmocka_unit_test(merging_in_any_order_gives_the_same_graph),
        cmocka_unit_test(a_function_stays_one_across_hosts_and_releases),
        cmocka_unit_test(different_functions_of_one_name_stay_apart),
        cmocka_unit_test(different_units_are_never_added),
        cmocka_unit_test(a_path_tells_whose_code_it_is),
    };
    return cmocka_run_group_tests_name("model", tests, NULL, NULL);
}
