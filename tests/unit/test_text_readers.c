#include "support.h"

static int set_up(void **state) {
    *state = HP_NEW(struct hp_loaded, 1);
    return 0;
}

static int tear_down(void **state) {
    hp_loaded_clear(*state);
    free(*state);
    return 0;
}

static void assert_refused(struct hp_loaded *loaded, const char *text, const char *cause) {
    struct hp_error err;
    assert_false(load_bytes(hp_str(text), NULL, loaded, &err));
    assert_contains(err.message, cause);
}

static void folded_lines_of_one_function_are_one_row(void **state) {
    const struct hp_profile *p = load_text("main (a.py:1);f (a.py:7) 2\n"
                                           "main (a.py:1);f (a.py:70) 5\n"
                                           " 3\n",
                                           *state);
    assert_near(p->total, 10);
    assert_near(function_named(p, "f")->self, 7);
    assert_int_equal(function_named(p, "f")->hot_line, 70);
}

static void folded_stacks_that_share_a_start_stay_apart(void **state) {
    const struct hp_profile *p = load_text("a;b;c 1\na;b 2\na;bc 4\na;b;c 8\na;b;c 16\n", *state);
    assert_near(function_named(p, "b")->self, 2);
    assert_near(function_named(p, "bc")->self, 4);
    assert_near(function_named(p, "c")->self, 25);
}

static void differential_stacks_give_the_second_count(void **state) {
    assert_near(load_text("a;b 31 56\na;c 6 0.5\n", *state)->total, 56.5);
}

static void austin_counts_microseconds(void **state) {
    const struct hp_profile *p = load_text("# austin: 3.7.0\n# mode: full\n\n"
                                           "P1;T0:1;a.py:main:3 2000,0,-64\n# duration: 2100\n",
                                           *state);
    assert_near(hp_value(p, p->total), 0.002);
    assert_false(has_warning(&((struct hp_loaded *)*state)->warnings, "skipped-lines"));
}

static void austin_memory_counts_what_was_allocated(void **state) {
    const struct hp_profile *p = load_text(
        "# austin: 3.7.0\n# mode: memory\nP1;T1;a.py:f:3 4096\nP1;T1;a.py:g:9 -4096\n", *state);
    assert_string_equal(p->measure.unit, "bytes");
    assert_near(p->total, 4096);
}

static void semicolons_inside_labels_do_not_split_them(void **state) {
    const struct hp_profile *p =
        load_text("process 7:\"python -c a;b\";main (a.py:1);fill<[u8; 4]> 1\n", *state);
    assert_int_equal(p->nodes.len, 4);
}

static void lines_that_are_not_stacks_are_counted(void **state) {
    const struct hp_loaded *loaded = *state;
    assert_near(load_text("a;b 1\nWrote it. Errors: 7\na;c 2\na;d\n", *state)->total, 3);
    assert_contains(loaded->warnings.at[0].message, "skipped 2 lines");
    assert_contains(loaded->warnings.at[0].message, "line 2");
}

static void impossible_counts_are_refused(void **state) {
    assert_refused(*state, "a;b 1\na;c -2\n", "line 2: the weight -2 is negative");
    assert_refused(*state, "a;b nan\n", "not a number");
    assert_refused(*state, "a;b 1e99\n", "too large");
    assert_refused(*state, "a;b 0\n", "empty");
    assert_refused(*state, "1 1.0e99 0.000 1.000 1.000 a.py:1(f)\n", "too large");
}

static void blank_cells_do_not_shift_the_times(void **state) {
    const struct hp_profile *p = load_text("  7/0  0.100  0.014  0.300         a.py:1(f)\n"
                                           "    0  0.200         0.400         a.py:5(g)\n",
                                           *state);
    assert_near(function_named(p, "f")->total, 0.3e9);
    assert_near(function_named(p, "g")->total, 0.4e9);
    assert_true(has_warning(&((struct hp_loaded *)*state)->warnings, "total-inferred"));
}

static void windows_paths_and_builtins_keep_their_names(void **state) {
    const struct hp_profile *p =
        load_text("9 function calls in 2.000 CPU seconds\n"
                  "1 0.5 0.5 1.0 1.0 C:\\Program Files (x86)\\new\\a.py:12(<module>)\n"
                  "| 2 | 0.5 | 0.2 | 0.5 | 0.2 | {method 'get' of 'dict' objects} |\n",
                  *state);
    assert_string_equal(hp_file_of(p, function_id(p, "<module>")).at,
                        "C:\\Program Files (x86)\\new\\a.py");
    assert_near(function_named(p, "<method 'get' of 'dict' objects>")->calls, 2);
    assert_true(p->traits & HP_PARTIAL);
}

static void a_cut_row_is_counted_as_skipped(void **state) {
    load_text("1 0.500 0.500 1.000 1.000 a.py:1(f)\n1 0.500 0.500 1.000 1.000 a.py:2(g", *state);
    assert_true(has_warning(&((struct hp_loaded *)*state)->warnings, "skipped-lines"));
}

static void callers_without_times_give_flat_evidence(void **state) {
    const struct hp_profile *p = load_text("Function      was called by...\n"
                                           "a.py:1(main)  <-\n"
                                           ":0(loads)     <- a.py:1(main)(40)    0.885\n"
                                           "                 a.py:9(f)(2)    0.100\n",
                                           *state);
    assert_int_equal(p->measure.evidence, HP_FLAT);
    assert_int_equal(p->edges.len, 2);
    assert_true(isnan(p->edges.at[0].total));
    assert_near(function_named(p, "main")->total, 0.885e9);
}

static void the_samplers_table_gives_its_total_by_percentage(void **state) {
    const struct hp_profile *p = load_text(
        "nsamples  sample%  tottime (ms)  cumul%  cumtime (ms)  filename:lineno(function)\n"
        "100/200      25.0       100.000    50.0       200.000  a.py:16(f)\n"
        "  20/30       5.0        20.000     7.5        30.000  a.py:17(f)\n",
        *state);
    assert_int_equal(p->measure.method, HP_SAMPLED);
    assert_near(p->total, 0.4e9);
    assert_near(function_named(p, "f")->self, 0.12e9);
    assert_true(isnan(function_named(p, "f")->calls));
    assert_true(p->traits & HP_PARTIAL);
}

static void assert_imports_nest(struct hp_loaded *loaded, const char *text) {
    const struct hp_profile *p = load_text(text, loaded);
    assert_near(p->total, 1500e3);
    assert_near(function_named(p, "json")->total, 1400e3);
    assert_near(function_named(p, "json.decoder")->total, 600e3);
}

static void imports_nest_by_indentation(void **state) {
    assert_imports_nest(*state, "import time: self [us] | cumulative | imported package\n"
                                "import time:    100 |    100 | site\n"
                                "import time:    200 |    200 |     _json\n"
                                "import time: cached | cached |     sys\n"
                                "import time:    400 |    600 |   json.decoder\n"
                                "the program's own output\n"
                                "import time:    800 |   1400 | json\n");
}

static void imports_nest_by_their_times_when_the_indentation_is_lost(void **state) {
    assert_imports_nest(*state, "import time: 100 | 100 | site\n"
                                "import time: 200 | 200 | _json\n"
                                "import time: 400 | 600 | json.decoder\n"
                                "import time: 800 | 1400 | json\n");
}

#define CLAIM(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CLAIM(folded_lines_of_one_function_are_one_row),
        CLAIM(folded_stacks_that_share_a_start_stay_apart),
        CLAIM(differential_stacks_give_the_second_count),
        CLAIM(austin_counts_microseconds),
        CLAIM(austin_memory_counts_what_was_allocated),
        CLAIM(semicolons_inside_labels_do_not_split_them),
        CLAIM(lines_that_are_not_stacks_are_counted),
        CLAIM(impossible_counts_are_refused),
        CLAIM(blank_cells_do_not_shift_the_times),
        CLAIM(windows_paths_and_builtins_keep_their_names),
        CLAIM(a_cut_row_is_counted_as_skipped),
        CLAIM(callers_without_times_give_flat_evidence),
        CLAIM(the_samplers_table_gives_its_total_by_percentage),
        CLAIM(imports_nest_by_indentation),
        CLAIM(imports_nest_by_their_times_when_the_indentation_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
