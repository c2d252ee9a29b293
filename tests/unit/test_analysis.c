#include "reports.h"

#include "report/verdict.h"

#define DEEPCOPY "deepcopy (copy.py:1)"

struct run {
    struct hp_loaded loaded;
    struct hp_analysis *analysis;
    const struct hp_profile *p;
    const struct hp_category *first;
};

static int set_up(void **state) {
    *state = HP_NEW(struct run, 1);
    return 0;
}

static int tear_down(void **state) {
    struct run *run = *state;
    hp_analysis_free(run->analysis);
    hp_loaded_clear(&run->loaded);
    free(run);
    return 0;
}

static const struct run *diagnose(void **state, const char *text) {
    struct run *run = *state;
    struct hp_error err;
    if (!load_bytes(hp_str(text), NULL, &run->loaded, &err))
        fail_msg("%s", err.message);
    run->analysis = analyze(&run->loaded);
    run->p = run->loaded.profiles.at[0];
    run->first = run->analysis->diagnoses.at[0].categories.at;
    return run;
}

static void assert_portion(const struct run *run, const struct hp_function_cost *row,
                           const char *name, hp_weight value) {
    assert_string_equal(hp_name_of(run->p, row->function).at, name);
    assert_near(row->cost.value, value);
}

static void a_category_entered_again_counts_once_and_blames_the_outer_caller(void **state) {
    const struct run *run =
        diagnose(state, "a (app.py:2);" DEEPCOPY ";hook (app.py:9);" DEEPCOPY " 6\n"
                        "b (app.py:5);" DEEPCOPY " 1\nb (app.py:6) 3\n");
    assert_near(run->first->set.cost.high, 7);
    assert_int_equal(run->first->set.cost.certainty, HP_EXACT);
    assert_int_equal(run->first->blame.len, 2);
    assert_portion(run, &run->first->blame.at[0], "a", 6);
    assert_int_equal(run->first->blame.at[1].line, 5);
}

static void origins_pass_libraries_decorators_and_comprehensions(void **state) {
    const struct run *run =
        diagnose(state, "main (app.py:1);view (app.py:7);<listcomp> (app.py:7);wrapper (app.py:3);"
                        "get (requests/api.py:1);" DEEPCOPY " 4\n");
    assert_portion(run, &run->first->blame.at[0], "get", 4);
    assert_portion(run, &run->first->origins.at[0], "view", 4);
    assert_false(has_warning(&run->analysis->warnings, "app-unknown"));
}

static void without_code_of_the_users_the_nearest_package_stands_in(void **state) {
    const struct run *run =
        diagnose(state, "run (celery/worker.py:1);asdict (os.py:1);" DEEPCOPY " 4\n");
    assert_portion(run, &run->first->origins.at[0], "run", 4);
    assert_true(has_warning(&run->analysis->warnings, "app-unknown"));
}

static void a_broken_stack_raises_only_the_upper_bound(void **state) {
    const struct run *run =
        diagnose(state, "app 1 1.0: 3 cycles:\n\t1 malloc (libc.so)\n\t2 _start (app)\n\n"
                        "app 1 2.0: 5 cycles:\n\t1 work (app)\n\t2 _start (app)\n\n"
                        "app 1 3.0: 4 cycles:\n\t1 work (app)\n\t9 [unknown] ([unknown])\n");
    assert_near(run->first->set.cost.value, 3);
    assert_near(run->first->set.cost.high, 7);
    assert_true(has_warning(&run->analysis->warnings, "broken-stacks"));
}

static void a_folded_stack_that_starts_unknown_is_broken(void **state) {
    const struct run *run = diagnose(state, "app;_start;malloc 3\napp;[unknown];main;work 5\n"
                                            "app;[unknown];[unknown];work 4\n");
    assert_near(run->first->set.cost.low, 3);
    assert_near(run->first->set.cost.high, 7);
}

static void plumbing_folds_only_in_stacks_with_python_frames(void **state) {
    const struct run *run = diagnose(state, "_start;py::f:/app.py;_PyEval_EvalFrameDefault 5\n"
                                            "_start;_PyEval_EvalFrameDefault 2\n");
    assert_near(function_named(run->p, "f")->self, 5);
    assert_near(function_named(run->p, "_PyEval_EvalFrameDefault")->total, 2);
}

static void rows_add_up_across_commands_and_overlap_within_one(void **state) {
    const struct run *run =
        diagnose(state, "# Samples: 9 of event 'cycles'\n# Event count (approx.): 100\n"
                        "# Children  Self  Command  Shared Object  Symbol\n"
                        "  30.00%  10.00%  a  libc.so  [.] malloc\n"
                        "  20.00%  15.00%  a  libc.so  [.] _int_malloc\n"
                        "   5.00%   5.00%  b  libc.so  [.] malloc\n"
                        "   4.00%   4.00%  b  libc.so  [.] free\n");
    assert_near(run->first->set.cost.low, 39);
    assert_near(run->first->set.cost.high, 100);
    char *verdict = hp_verdict_sentence(run->analysis, run->analysis->diagnoses.at);
    assert_contains(verdict, "at least 39.0% of the time allocating memory");
    free(verdict);
}

static void waiting_is_never_the_verdict(void **state) {
    const struct run *run = diagnose(state, "f (app.py:1);" DEEPCOPY " 1\n(idle) 9\n");
    assert_string_equal(run->first->name, "wait");
    assert_string_equal(hp_leading_category(run->analysis->diagnoses.at)->name, "deepcopy");
    assert_true(has_warning(&run->analysis->warnings, "mostly-waiting"));
}

static void the_public_interface_gives_the_same_answer(void **state) {
    (void)state;
    struct hp_error err;
    struct hp_category_summary category;
    struct hp_report *report = hp_report_open((const char *[]){RECORDINGS "blame.prof"}, 1, &err);
    assert_true(hp_report_category(report, 0, 0, &category));
    assert_string_equal(category.name, "deepcopy");
    assert_string_equal(category.caller, "snapshot");
    assert_false(hp_report_category(report, 1, 0, &category));
    assert_false(hp_report_write(report, "yaml", stdout, &err));
    assert_int_equal(err.status, HP_BAD_USAGE);
    hp_report_free(report);
    assert_null(hp_report_open((const char *[]){"absent.prof"}, 1, &err));
    assert_contains(err.message, "absent.prof: No such file");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_category_entered_again_counts_once_and_blames_the_outer_caller),
        TEST(origins_pass_libraries_decorators_and_comprehensions),
        TEST(without_code_of_the_users_the_nearest_package_stands_in),
        TEST(a_broken_stack_raises_only_the_upper_bound),
        TEST(a_folded_stack_that_starts_unknown_is_broken),
        TEST(plumbing_folds_only_in_stacks_with_python_frames),
        TEST(rows_add_up_across_commands_and_overlap_within_one),
        TEST(waiting_is_never_the_verdict),
        TEST(the_public_interface_gives_the_same_answer),
    };
    return cmocka_run_group_tests_name("analysis", tests, NULL, NULL);
}
