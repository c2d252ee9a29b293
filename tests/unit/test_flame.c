#include "support.h"

#include "export/flame.h"

/* The boxes of folded text, as "depth name start+width" lines. `copy` is in a category. */
static void assert_boxes(const char *text, bool fold, size_t most, const char *expected) {
    struct hp_loaded loaded = {0};
    const struct hp_profile *p = load_text(text, &loaded);
    struct hp_diagnosis d = {.profile = p, .category_of = HP_NEW(const char *, p->functions.len)};
    for (hp_function_id f = 0; f < p->functions.len; f++)
        d.category_of[f] = hp_str_is(hp_name_of(p, f), "copy") ? "deepcopy" : NULL;
    struct hp_stacks stacks = hp_stacks_of(&d);
    hp_boxes boxes = hp_flame_of(&stacks, fold, most);
    hp_buffer listing = {0};
    HP_EACH (box, boxes) {
        const char *name = box->frame != HP_NONE
                               ? hp_name_of(p, p->frames.at[box->frame].function).at
                           : box->others ? "other"
                                         : "all";
        hp_buffer_printf(&listing, "%u %s %g+%g\n", box->depth, name, box->start, box->total);
    }
    assert_string_equal(listing.at, expected);
    free(listing.at);
    free(boxes.at);
    free(d.category_of);
    hp_stacks_free(&stacks);
    hp_loaded_clear(&loaded);
}

static void lines_of_one_function_share_a_box(void **state) {
    (void)state;
    assert_boxes("f (a.py:1);g (a.py:9) 1\nf (a.py:2);h (a.py:5) 2\n", false, 0,
                 "0 all 0+3\n1 f 0+3\n2 h 0+2\n2 g 2+1\n");
}

static void mutual_recursion_folds_into_the_first_calls(void **state) {
    (void)state;
    assert_boxes("a;b;a;b;leaf 2\na;b;a 1\n", true, 0, "0 all 0+3\n1 a 0+3\n2 b 0+2\n3 leaf 0+2\n");
}

static void folding_takes_no_time_from_a_function_that_does_not_recur(void **state) {
    (void)state;
    assert_boxes("wrap;view;wrap;query 1\n", true, 0,
                 "0 all 0+1\n1 wrap 0+1\n2 view 0+1\n3 wrap 0+1\n4 query 0+1\n");
}

static void folding_takes_no_time_from_a_category(void **state) {
    (void)state;
    assert_boxes("eval;copy;copy;eval 1\n", true, 0,
                 "0 all 0+1\n1 eval 0+1\n2 copy 0+1\n3 eval 0+1\n");
}

static void what_is_pruned_goes_to_an_other_box(void **state) {
    (void)state;
    assert_boxes("main;big 6\nmain;a;deep 2\nmain;b 1\nmain 1\n", false, 3,
                 "0 all 0+10\n1 main 0+10\n2 big 0+6\n2 other 6+3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_of_one_function_share_a_box),
        cmocka_unit_test(mutual_recursion_folds_into_the_first_calls),
        cmocka_unit_test(folding_takes_no_time_from_a_function_that_does_not_recur),
        cmocka_unit_test(folding_takes_no_time_from_a_category),
        cmocka_unit_test(what_is_pruned_goes_to_an_other_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
