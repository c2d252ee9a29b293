#include "support.h"

#include "base/json.h"
#include "base/map.h"
#include "base/utf8.h"
#include "words/phrase.h"

static void globs_match_whole_text_and_any_alternative(void **state) {
    (void)state;
    assert_true(hp_glob("load|*_load", hp_str("safe_load")));
    assert_true(hp_glob("a*b*c", hp_str("abbcbc")));
    assert_true(hp_glob("*", hp_str("")));
    assert_false(hp_glob("load", hp_str("loads")));
    assert_false(hp_glob("load|*_load", hp_str("unload")));
}

static void only_finite_decimals_are_numbers(void **state) {
    (void)state;
    double number;
    assert_true(hp_str_to_double(hp_str("-1.5e3"), &number));
    assert_near(number, -1500);
    const char *refused[] = {"", "nan", "inf", "0x10", "1e999", "1,5", "1.2.3", "1 "};
    for (size_t i = 0; i < HP_COUNT(refused); i++)
        assert_false(hp_str_to_double(hp_str(refused[i]), &number));
    uint64_t whole;
    assert_false(hp_str_to_u64(hp_str("18446744073709551616"), &whole));
}

static void interned_strings_keep_their_ids_as_the_table_grows(void **state) {
    (void)state;
    struct hp_interner table = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < 5000; i++)
            assert_int_equal(hp_intern(&table, hp_str(hp_phrase("%*u", (int)(i % 40), i).at)), i);
    assert_int_equal(hp_interned(&table, hp_str("absent")), HP_NONE);
    hp_interner_free(&table);
}

static void json_is_valid_whatever_the_bytes(void **state) {
    (void)state;
    char *text;
    size_t len;
    struct hp_json j = {.out = open_memstream(&text, &len)};
    hp_json_array(&j, NULL);
    hp_json_str(&j, NULL, (struct hp_str){"\"\\\0\xff\xed\xb3\xa9é</", 11});
    hp_json_number(&j, NULL, NAN);
    hp_json_number(&j, NULL, 0.25);
    hp_json_array_end(&j);
    fclose(j.out);
    assert_string_equal(text,
                        "[\"\\\"\\\\\\u0000\\ufffd\\ufffd\\ufffd\\ufffdé\\u003c/\",null,0.25]");
    free(text);
}

static void control_codes_become_visible_escapes(void **state) {
    (void)state;
    assert_string_equal(hp_fit(hp_str("a\033[2J\xc2\x9b\n"), 40).at, "a\\x1b[2J\\x9b\\x0a");
}

static void long_names_lose_their_middle_not_half_a_character(void **state) {
    (void)state;
    assert_string_equal(hp_fit(hp_str("ééééé_middle_ööööö"), 9).at, "ééé...ööö");
}

static void amounts_have_three_digits_and_a_unit(void **state) {
    (void)state;
    assert_string_equal(hp_seconds(1.2049).at, "1.20 s");
    assert_string_equal(hp_seconds(0.99999).at, "1.00 s");
    assert_string_equal(hp_seconds(0.0351).at, "35.1 ms");
    assert_string_equal(hp_bytes(247959).at, "248 kB");
    assert_string_equal(hp_count(-802200).at, "-802,200");
}

static void a_limit_names_the_flag_that_raises_it(void **state) {
    (void)state;
    struct hp_limits limits = hp_default_limits();
    struct hp_error err;
    assert_true(hp_limits_raise(&limits, "depth=2K", &err));
    assert_true(hp_within_limit(&limits, HP_LIMIT_DEPTH, 2048, &err));
    assert_false(hp_within_limit(&limits, HP_LIMIT_DEPTH, 2049, &err));
    assert_contains(err.message, "--raise-limit depth=");
    assert_false(hp_limits_raise(&limits, "width=1", &err));
}

/* The table is small and half full, so that runs of keys are long and wrap around its end. */
static void removing_a_key_leaves_every_other_to_be_found(void **state) {
    (void)state;
    enum { KEYS = 31 };
    struct hp_map map = {0};
    hp_map_remove(&map, 1);
    for (uint64_t first = 0; first < UINT64_C(200) * KEYS; first += KEYS) {
        for (uint32_t i = 0; i < KEYS; i++)
            *hp_map_at(&map, first + i) = i;
        for (uint32_t gone = 0; gone < KEYS; gone++) {
            hp_map_remove(&map, first + gone);
            hp_map_remove(&map, first + gone);
            assert_int_equal(map.len, KEYS - 1 - gone);
            for (uint32_t i = 0; i < KEYS; i++)
                assert_int_equal(hp_map_get(&map, first + i), i > gone ? i : HP_NONE);
        }
    }
    assert_int_equal(map.cap, 64);
    hp_map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(globs_match_whole_text_and_any_alternative),
        cmocka_unit_test(only_finite_decimals_are_numbers),
        cmocka_unit_test(interned_strings_keep_their_ids_as_the_table_grows),
        cmocka_unit_test(removing_a_key_leaves_every_other_to_be_found),
        cmocka_unit_test(json_is_valid_whatever_the_bytes),
        cmocka_unit_test(control_codes_become_visible_escapes),
        cmocka_unit_test(long_names_lose_their_middle_not_half_a_character),
        cmocka_unit_test(amounts_have_three_digits_and_a_unit),
        cmocka_unit_test(a_limit_names_the_flag_that_raises_it),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
