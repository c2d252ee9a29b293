/* Damaged input gives a result or an error, never a crash. Sanitised builds run this too. */
#include "reports.h"

#include "model/path.h"
#include "read/formats.h"

#include <glob.h>

enum { LARGEST_FIXTURE = 32 * 1024, VARIANTS = 24 };

static void read_file(const char *path, hp_buffer *bytes) {
    char block[4096];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    bytes->len = 0;
    hp_buffer_add(bytes, hp_str(""));
    for (size_t len; (len = fread(block, 1, sizeof block, file));)
        hp_buffer_add(bytes, (struct hp_str){block, len});
    fclose(file);
}

static void assert_result_or_error(struct hp_str bytes, const char *format) {
    struct hp_loaded loaded = {0};
    struct hp_error err = {0};
    if (load_bytes(bytes, format, &loaded, &err)) {
        char *report = whole_graph(&loaded);
        assert_contains(report, "\"total\":");
        free(report);
    } else {
        assert_int_equal(err.status, HP_BAD_INPUT);
        assert_contains(err.message, "hotpickle-test-");
    }
    hp_loaded_clear(&loaded);
}

/* Each is named FORMAT.anything, after the fuzz run that found it. */
static void inputs_that_once_failed_are_handled(void **state) {
    (void)state;
    glob_t found;
    hp_buffer bytes = {0};
    assert_int_equal(glob("tests/fuzz/found/*.*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct hp_str name = hp_path_base(hp_str(found.gl_pathv[i]));
        char *format = hp_str_copy(hp_str_field(&name, '.'));
        read_file(found.gl_pathv[i], &bytes);
        assert_result_or_error(hp_buffer_str(&bytes), hp_reader_named(format) ? format : NULL);
        free(format);
    }
    free(bytes.at);
    globfree(&found);
}

static void fixtures_survive_cuts_and_flipped_bits(void **state) {
    (void)state;
    glob_t found;
    hp_buffer bytes = {0};
    uint64_t seed = 1;
    assert_int_equal(glob("tests/data/*/*.*", 0, NULL, &found), 0);
    assert_int_equal(glob(RECORDINGS "*.*", GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        read_file(found.gl_pathv[i], &bytes);
        for (int n = 0; n < VARIANTS && bytes.len && bytes.len <= LARGEST_FIXTURE; n++) {
            seed = hp_mix(seed + 1, 0x9e3779b97f4a7c15U);
            unsigned char *byte = (unsigned char *)bytes.at + (seed >> 8) % bytes.len;
            size_t len = n % 3 ? bytes.len : (size_t)((char *)byte - bytes.at);
            *byte ^= 1U << seed % 8;
            assert_result_or_error((struct hp_str){bytes.at, len}, NULL);
            *byte ^= 1U << seed % 8;
        }
    }
    free(bytes.at);
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_that_once_failed_are_handled),
        cmocka_unit_test(fixtures_survive_cuts_and_flipped_bits),
    };
    return cmocka_run_group_tests_name("damage", tests, NULL, NULL);
}
