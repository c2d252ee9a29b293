#include "reports.h"

#include <glob.h>

#define BYTES(literal) ((struct hp_str){literal, sizeof(literal) - 1})
#define INT(byte) "i" byte "\0\0\0"
#define HALF "g\0\0\0\0\0\0\xe0\x3f"
#define KEY(name) ")\3z\4m.py" INT("\1") "z\1" name
#define ROW(first, second) ")\5" INT(first) INT(second) HALF HALF "{0"

static void load(char *const *paths, size_t count, enum hp_loader loader, unsigned jobs,
                 struct hp_loaded *loaded) {
    hp_files files = {0};
    struct hp_error err;
    struct hp_load_options options = {
        .loader = loader, .jobs = jobs, .limits = hp_default_limits()};
    if (!hp_list_files(&(hp_names){(const char **)paths, count, count}, false, &files,
                       &loaded->warnings, &err) ||
        !hp_load(&files, &options, loaded, &err))
        fail_msg("%s", err.message);
    hp_files_free(&files);
}

static void assert_same_graph(struct hp_loaded *a, struct hp_loaded *b) {
    char *first = whole_graph(a), *second = whole_graph(b);
    assert_true(strcmp(first, second) == 0);
    free(first);
    free(second);
}

static void both_loaders_give_the_same_graph(void **state) {
    (void)state;
    glob_t found;
    size_t by_python = 0;
    assert_int_equal(glob(RECORDINGS "*.prof", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct hp_loaded native = {0}, interpreted = {0};
        load(&found.gl_pathv[i], 1, HP_LOADER_NATIVE, 1, &native);
        load(&found.gl_pathv[i], 1, HP_LOADER_AUTO, 1, &interpreted);
        assert_string_equal(native.inputs.at[0].loader, "native");
        by_python += strcmp(interpreted.inputs.at[0].loader, "python") == 0;
        assert_same_graph(&native, &interpreted);
    }
    assert_true(by_python >= 10);
    globfree(&found);
}

static void a_bulk_merge_goes_native_and_ignores_the_number_of_jobs(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(RECORDINGS "*.prof", 0, NULL, &found), 0);
    struct hp_loaded serial = {0}, parallel = {0};
    load(found.gl_pathv, found.gl_pathc, HP_LOADER_AUTO, 1, &serial);
    load(found.gl_pathv, found.gl_pathc, HP_LOADER_AUTO, 5, &parallel);
    HP_EACH (input, parallel.inputs)
        assert_string_equal(input->loader, "native");
    assert_same_graph(&serial, &parallel);
    globfree(&found);
}

static void either_order_of_the_two_counts_is_read(void **state) {
    (void)state;
    struct hp_loaded loaded = {0};
    struct hp_error err;
    assert_true(load_bytes(BYTES("{" KEY("f") ROW("\1", "\4") KEY("g") ROW("\4", "\1") "0"), NULL,
                           &loaded, &err));
    struct hp_profile *p = loaded.profiles.at[0];
    hp_profile_finish(p);
    HP_EACH (function, p->functions) {
        assert_near(function->calls, 4);
        assert_near(function->primitive_calls, 1);
    }
    assert_near(hp_value(p, p->total), 1);
    hp_loaded_clear(&loaded);
}

static void a_shared_row_is_read_again_where_it_is_referred_to(void **state) {
    (void)state;
    struct hp_loaded loaded = {0};
    struct hp_error err;
    assert_true(load_bytes(BYTES("{" KEY("f") "\xa9\5" INT("\1") INT("\1") HALF HALF
                                 "{0" KEY("g") "r\0\0\0\0"
                                               "0"),
                           "pstats", &loaded, &err));
    assert_near(loaded.profiles.at[0]->total, 1e9);
    hp_loaded_clear(&loaded);
}

static void a_code_object_as_a_name_is_read_natively(void **state) {
    (void)state;
#define NUMBER "\0\0\0\0"
#define NO_BYTES "s" NUMBER
    /* As Python 3.8 to 3.10 lay it out. */
    struct hp_str file = BYTES("{)\3z\7profile" INT(
        "\0") "c" NUMBER NUMBER NUMBER NUMBER NUMBER NUMBER NO_BYTES
              ")\1N)\0)\0)\0)\0z\4m.pyz\10<module>" NUMBER NO_BYTES ROW("\1", "\1") "0");
    struct hp_loaded loaded = {0};
    struct hp_error err;
    assert_true(load_bytes(file, NULL, &loaded, &err));
    assert_string_equal(loaded.inputs.at[0].loader, "native");
    assert_string_equal(hp_name_of(loaded.profiles.at[0], 0).at, "<code object <module>>");
    hp_loaded_clear(&loaded);
}

static void damage_is_refused_with_its_position(void **state) {
    (void)state;
    const struct {
        struct hp_str bytes;
        const char *message;
    } cases[] = {
        {BYTES("{\xa9\3r\0\0\0\0"), "byte 3: an object contains itself"},
        {BYTES("{(\0\xe1\xf5\5"), "byte 6: the data ends"},
        {BYTES("{)\3z\x40m.py"), "byte 5: a string needs 64 bytes, 4 remain"},
        {BYTES("{" KEY("f") ")\5" INT("\1") INT("\1") "g\0\0\0\0\0\0\xf8\x7f" HALF "{00"),
         "byte 29: a time or count is not a number"},
        {BYTES("\xfb"
               "0"),
         "empty"},
    };
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        struct hp_loaded loaded = {0};
        struct hp_error err;
        assert_false(load_bytes(cases[i].bytes, "pstats", &loaded, &err));
        assert_contains(err.message, cases[i].message);
        assert_int_equal(loaded.profiles.len, 0);
        hp_loaded_clear(&loaded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_loaders_give_the_same_graph),
        cmocka_unit_test(a_bulk_merge_goes_native_and_ignores_the_number_of_jobs),
        cmocka_unit_test(either_order_of_the_two_counts_is_read),
        cmocka_unit_test(a_shared_row_is_read_again_where_it_is_referred_to),
        cmocka_unit_test(a_code_object_as_a_name_is_read_natively),
        cmocka_unit_test(damage_is_refused_with_its_position),
    };
    return cmocka_run_group_tests_name("pstats", tests, NULL, NULL);
}
