#include "support.h"

#include "base/buffer.h"
#include "export/graph.h"

#include <zlib.h>

enum { CHECKSUM_AT = 20, BODY_AT = 24 };

static hp_buffer graph_of(struct hp_loaded *loaded) {
    hp_buffer bytes = {0};
    FILE *out = open_memstream(&bytes.at, &bytes.len);
    hp_write_graph(out, loaded);
    fclose(out);
    hp_loaded_clear(loaded);
    return bytes;
}

static hp_buffer small_graph(void) {
    struct hp_loaded loaded = {0};
    struct hp_error err;
    assert_true(
        load_bytes(hp_str("main (a.py:1);f (a.py:7) 3\nmain (a.py:2) 0.5\n"), NULL, &loaded, &err));
    struct hp_profile *p = hp_loaded_profile(
        &loaded, (struct hp_measure){"seconds", "cpu-clock", HP_TRACED, HP_EDGES});
    struct hp_function_key key = {.name = hp_add_string(p, hp_str("f"))};
    hp_function_id f = hp_add_function(p, key);
    p->functions.at[f].scaled = true;
    p->total = hp_function_row(p, f)->self = 5;
    hp_add_edge(p, f, f)->calls = NAN;
    p->input_count = 3;
    p->rounding = 0.25;
    p->traits = HP_PARTIAL;
    hp_warn(&loaded.warnings, "partial", "some rows");
    return graph_of(&loaded);
}

static void everything_that_was_loaded_comes_back(void **state) {
    (void)state;
    hp_buffer bytes = small_graph();
    struct hp_loaded loaded = {0};
    struct hp_error err;
    assert_true(load_bytes(hp_buffer_str(&bytes), NULL, &loaded, &err));
    const struct hp_profile *p = loaded.profiles.at[1];
    assert_string_equal(p->measure.event, "cpu-clock");
    assert_int_equal(p->input_count, 3);
    assert_int_equal(p->traits, HP_PARTIAL);
    assert_near(p->rounding, 0.25);
    assert_true(isnan(p->samples) && isnan(p->edges.at[0].calls) && p->functions.at[0].scaled);
    assert_true(has_warning(&loaded.warnings, "partial"));
    hp_buffer again = graph_of(&loaded);
    assert_true(hp_str_same(hp_buffer_str(&again), hp_buffer_str(&bytes)));
    free(again.at);
    free(bytes.at);
}

/* The checksum is made to fit, so that each change reaches the parser. */
static bool loads_when_changed(hp_buffer *bytes, size_t at, char value) {
    char original = bytes->at[at];
    bytes->at[at] = value;
    uLong checksum = crc32_z(0, (const Bytef *)bytes->at + BODY_AT, bytes->len - BODY_AT);
    for (int i = 0; i < 4; i++)
        bytes->at[CHECKSUM_AT + i] = (char)(checksum >> 8 * i);
    struct hp_loaded loaded = {0};
    struct hp_error err;
    bool ok = load_bytes(hp_buffer_str(bytes), "graph", &loaded, &err);
    if (!ok)
        assert_contains(err.message, ": byte ");
    HP_EACH (p, loaded.profiles) {
        hp_profile_finish(*p);
        assert_true((*p)->total >= 0 && isfinite((*p)->total));
    }
    hp_loaded_clear(&loaded);
    bytes->at[at] = original;
    return ok;
}

static void any_changed_byte_gives_a_sound_profile_or_a_position(void **state) {
    (void)state;
    static const unsigned char values[] = {0, 1, 2, 3, 9, 0x7f, 0x80, 0xff};
    hp_buffer bytes = small_graph();
    size_t refused = 0;
    for (size_t at = BODY_AT; at < bytes.len; at++)
        for (size_t i = 0; i < HP_COUNT(values); i++)
            refused += !loads_when_changed(&bytes, at, (char)values[i]);
    assert_true(refused > bytes.len);
    free(bytes.at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_that_was_loaded_comes_back),
        cmocka_unit_test(any_changed_byte_gives_a_sound_profile_or_a_position),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
