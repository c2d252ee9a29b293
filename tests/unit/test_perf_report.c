#include "support.h"

#include "base/buffer.h"

#define COUNT "# Samples: 95K of event 'cycles'\n# Event count (approx.): 10000\n"
#define OVERHEAD COUNT "# Overhead  Command  Shared Object  Symbol\n"
#define CHILDREN COUNT "# Children  Self  Command  Shared Object  Symbol\n"

static struct hp_loaded loaded;

static int clear(void **state) {
    (void)state;
    hp_loaded_clear(&loaded);
    return 0;
}

/* The weight that ends at "command;outermost;...;leaf". */
static double weight_of(const struct hp_profile *p, const char *stack) {
    hp_node_id node = HP_ROOT;
    for (struct hp_str rest = hp_str(stack); rest.len;) {
        struct hp_str name = hp_str_field(&rest, ';');
        hp_node_id found = HP_NONE;
        HP_EACH_CHILD (child, p, node)
            if (hp_str_same(hp_name_of(p, p->nodes.at[child].function), name))
                found = child;
        if (found == HP_NONE)
            return 0;
        node = found;
    }
    return p->nodes.at[node].self;
}

static void rows_of_one_function_add_self_and_keep_the_largest_total(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(CHILDREN "70.00%  40.00%  py  a.so  [.] save\n"
                                                    "60.00%  20.00%  py  a.so  [.] save.part.0\n"
                                                    "5.00%  5.00%  sh  a.so  [.] save\n",
                                           &loaded);
    assert_near(function_named(p, "save")->self, 6500);
    assert_near(function_named(p, "save")->total, 7500);
    assert_near(p->total, 10000);
    assert_true(p->traits & HP_PARTIAL);
    assert_true(isnan(p->samples));
}

static void cells_with_spaces_survive_one_line(void **state) {
    (void)state;
    const struct hp_profile *p =
        load_text("# Overhead Command Shared Object Symbol # .... # 60.00% .NET Pool 2 [JIT] tid 7 "
                  "[.] std::map<int, int>::find 40.00% sh [kernel.kallsyms] [k] read # #",
                  &loaded);
    assert_string_equal(p->measure.unit, "percent");
    assert_string_equal(hp_module_of(p, function_id(p, "std::map<int, int>::find")).at, "[JIT]");
    assert_int_not_equal(hp_interned(&p->strings, hp_str(".NET Pool 2")), HP_NONE);
    assert_int_equal(hp_kind_of(p, function_id(p, "read")), HP_KERNEL);
    assert_false(p->traits & HP_PARTIAL);
}

static void a_filter_stands_for_its_column(void **state) {
    (void)state;
    const struct hp_profile *p = load_text("# dso: _pickle.so\n" COUNT
                                           "# Overhead  Command  Symbol\n 30.00%  py  [.] save\n",
                                           &loaded);
    assert_string_equal(hp_module_of(p, function_id(p, "save")).at, "_pickle.so");
    assert_near(function_named(p, "save")->self, 3000);
}

static void the_interactive_view_is_read(void **state) {
    (void)state;
    const struct hp_profile *p =
        load_text("Samples: 4K of event 'cycles', 4000 Hz, Event count (approx.): 10000\n"
                  "  Children      Self  Shared Object  Symbol\n"
                  "+   90.00%    25.00%  _pickle.so     [.] save\n",
                  &loaded);
    assert_near(function_named(p, "save")->total, 9000);
}

static void hidden_branches_become_gaps(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(OVERHEAD "    50.00%  py  a.so  [.] leaf\n"
                                                    "            |\n"
                                                    "             --40.00%--_start\n"
                                                    "                       |\n"
                                                    "                        --30.00%--f\n"
                                                    "                                  leaf\n"
                                                    "    1.00%  py  b.so  [.] f\n",
                                           &loaded);
    assert_near(weight_of(p, "py;_start;f;leaf"), 3000);
    assert_near(weight_of(p, "py;_start;[lost frames];leaf"), 1000);
    assert_near(weight_of(p, "py;[lost frames];leaf"), 1000);
    assert_string_equal(hp_module_of(p, function_id(p, "f")).at, "b.so");
}

static void only_what_exceeds_the_callees_is_surely_self(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(
        CHILDREN "50.00% 40.00% py a.so [.] f | ---f | |--45.00%--g | _start | --5.00%--h _start",
        &loaded);
    assert_near(weight_of(p, "py;_start;g;f"), 3500);
    assert_near(weight_of(p, "py;_start;h;f"), 0);
    assert_near(p->nodes.at[HP_ROOT].total, 4000);
}

static void a_fractal_share_of_an_unknown_whole_is_not_used(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(
        OVERHEAD "20.00% py a.so [.] f | ---f | |--50.00%--g | | | --100.00%--h | --50.00%--i",
        &loaded);
    assert_near(weight_of(p, "py;[lost frames];g;f"), 1000);
    assert_near(weight_of(p, "py;i;f"), 1000);
}

static void names_in_a_chain_without_bars_are_parted_by_their_brackets(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(
        OVERHEAD "9.00% py a.so [.] f | ---f operator new a<b<c, d> >::e (inlined) _start",
        &loaded);
    assert_near(weight_of(p, "py;_start;a<b<c, d> >::e;operator new;f"), 900);
}

static void a_tree_that_outweighs_its_row_is_dropped(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(OVERHEAD "9.00% py a.so [.] f | --30.00%--f g", &loaded);
    assert_true(has_warning(&loaded.warnings, "trees-dropped"));
    assert_near(weight_of(p, "py;[lost frames];f"), 900);
}

static void a_damaged_row_does_not_lend_its_tree_to_the_row_before(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(OVERHEAD "    50.00%  py  a.so  [.] f\n"
                                                    "    nan%  py  a.so  [.] g\n"
                                                    "            ---g\n",
                                           &loaded);
    assert_int_equal(p->nodes.len, 1);
    assert_contains(loaded.warnings.at[0].message, "first line 5");
}

static void shares_above_the_whole_are_refused(void **state) {
    (void)state;
    struct hp_error err;
    const char *text = OVERHEAD "90.00%  py  a.so  [.] f\n80.00%  py  a.so  [.] g\n";
    assert_false(load_bytes(hp_str(text), NULL, &loaded, &err));
    assert_contains(err.message, "line 4: the own shares of this table add up to 170%");
}

static void a_tree_that_would_explode_is_dropped(void **state) {
    (void)state;
    hp_buffer text = {0};
    hp_buffer_printf(&text, OVERHEAD "90.00%% py a.so [.] f | ---f");
    for (int i = 0; i < 5000; i++)
        hp_buffer_printf(&text, " g%d", i);
    for (int i = 0; i < 5000; i++)
        hp_buffer_printf(&text, " | |--0.01%%--h%d", i);
    const struct hp_profile *p = load_text(text.at, &loaded);
    assert_true(has_warning(&loaded.warnings, "trees-dropped"));
    assert_near(function_named(p, "f")->self, 9000);
    free(text.at);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, clear)
    const struct CMUnitTest tests[] = {
        TEST(rows_of_one_function_add_self_and_keep_the_largest_total),
        TEST(cells_with_spaces_survive_one_line),
        TEST(a_filter_stands_for_its_column),
        TEST(the_interactive_view_is_read),
        TEST(hidden_branches_become_gaps),
        TEST(only_what_exceeds_the_callees_is_surely_self),
        TEST(a_fractal_share_of_an_unknown_whole_is_not_used),
        TEST(names_in_a_chain_without_bars_are_parted_by_their_brackets),
        TEST(a_tree_that_outweighs_its_row_is_dropped),
        TEST(a_damaged_row_does_not_lend_its_tree_to_the_row_before),
        TEST(shares_above_the_whole_are_refused),
        TEST(a_tree_that_would_explode_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
