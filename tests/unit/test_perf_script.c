#include "support.h"

#include "base/buffer.h"
#include "read/perf/line.h"
#include "read/perf/script.h"

#include <stdio.h>
#include <unistd.h>

static struct hp_loaded loaded;

static int clear(void **state) {
    (void)state;
    hp_loaded_clear(&loaded);
    return 0;
}

static void assert_text(struct hp_str actual, const char *expected) {
    if (!hp_str_is(actual, expected))
        fail_msg("\"%.*s\" is not \"%s\"", HP_STR_ARG(actual), expected);
}

static void a_header_is_read_whichever_fields_it_has(void **state) {
    (void)state;
    static const struct {
        const char *text, *command, *event;
        uint64_t period;
    } headers[] = {
        {"my app 12 4242  1.500000:     250000 cpu-clock:u: ", "my app 12", "cpu-clock:u", 250000},
        {"gunicorn: w     9/9     [001] K 1.5: cycles:", "gunicorn: w", "cycles", 0},
        {"a 7 2026-01-02 03:04:05.678 1.5: 3 cycles:", "a", "cycles", 3},
        {"java 19983 cycles:", "java", "cycles", 0},
        {"gunicorn: w     250000 cpu-clock:", "gunicorn: w", "cpu-clock", 250000},
        {"sleep 7 [001] 1.5: sched:sched_switch: prev_pid=7", "sleep", "sched:sched_switch", 0},
        {"     :-1    -1  1.5:             4005 main", ":-1", "", 0},
        {"  1.5:       4005 ", "", "", 4005},
    };
    for (size_t i = 0; i < HP_COUNT(headers); i++) {
        struct hp_perf_line line;
        assert_int_equal(hp_perf_read_line(hp_str(headers[i].text), false, &line), HP_PERF_HEADER);
        assert_text(line.command, headers[i].command);
        assert_text(line.event, headers[i].event);
        assert_int_equal(line.period, headers[i].period);
    }
}

static void symbols_and_objects_may_hold_parentheses(void **state) {
    (void)state;
    struct hp_perf_frame frame;
    assert_true(hp_perf_read_frame(hp_str("\t 4a f(int; (*)())+0x2 (/a (deleted))"), &frame));
    assert_text(frame.symbol, "f(int; (*)())");
    assert_text(frame.object, "/a (deleted)");
    assert_true(hp_perf_read_frame(hp_str("\t 4a f(int)"), &frame));
    assert_text(frame.object, "");
}

static void own_time_in_inlined_code_goes_to_the_suffixed_function(void **state) {
    (void)state;
    const struct hp_profile *p = load_text("python 1 1.0: 30 cycles:\n"
                                           "\t11cfa lookup+0x35a (inlined)\n"
                                           "\t11cfa save+0x35a (inlined)\n"
                                           "\t15166 dump+0xa6 (/lib/_pickle.so)\n\n"
                                           "python 1 1.1: 5 cycles:\n"
                                           "\t13000 save+0x10 (/lib/_pickle.so)\n",
                                           &loaded);
    assert_near(function_named(p, "save")->self, 35);
    assert_near(function_named(p, "lookup")->self, 0);
    assert_near(function_named(p, "dump")->self, 0);
    assert_text(hp_module_of(p, function_id(p, "save")), "_pickle.so");
}

static void a_source_line_carries_the_inlined_mark(void **state) {
    (void)state;
    const struct hp_profile *p = load_text("app 1 1.0: 7 cycles:\n"
                                           "\t115a spin+0x11\n  app.c:4 (inlined)\n"
                                           "\t115a leaf+0x11 (/app)\n  app.c:5\n"
                                           "\t2724a [unknown] (/libc.so)\n  libc.so[2724a]\n\n",
                                           &loaded);
    assert_near(function_named(p, "leaf")->self, 7);
    assert_text(hp_module_of(p, function_id(p, "spin")), "app");
    assert_int_equal(loaded.warnings.len, 0);
}

static void a_data_address_is_not_the_sample_s_place(void **state) {
    (void)state;
    const struct hp_profile *p = load_text(
        "app 1 1.0: 2 page-faults:     55e920b0d020 buffer+0x0 (/app) ffffffff8187cfb8 load+0x2 "
        "([ext4])\n",
        &loaded);
    assert_int_equal(p->measure.evidence, HP_FLAT);
    assert_near(function_named(p, "load")->self, 2);
    assert_true(isnan(function_named(p, "load")->total));
    assert_int_equal(hp_kind_of(p, function_id(p, "load")), HP_KERNEL);
}

static void an_empty_stack_counts_and_a_record_does_not(void **state) {
    (void)state;
    const struct hp_profile *p = load_text("app 1 0.5: PERF_RECORD_COMM exec: app:1/1\n"
                                           "app 1 1.0: 100 cpu-clock:\n\n"
                                           "PERF_RECORD_FINISHED_ROUND\n"
                                           "app 1 1.1: 300 cpu-clock:\n\t4a main (/app)",
                                           &loaded);
    assert_string_equal(p->measure.unit, "seconds");
    assert_near(p->total, 400);
    assert_near(p->samples, 2);
    assert_int_equal(loaded.warnings.len, 0);
}

static void a_line_that_was_cut_is_not_a_function_or_an_event(void **state) {
    const char *const endings[] = {"\t4b ma", "\napp 1 1.1: 30"};
    for (size_t i = 0; i < HP_COUNT(endings); i++) {
        char *text = hp_format("app 1 1.0: 9 cycles:\n\t4a leaf (/app)\n%s", endings[i]);
        const struct hp_profile *p = load_text(text, &loaded);
        assert_int_equal(loaded.profiles.len, 1);
        assert_int_equal(hp_interned(&p->strings, hp_str("ma")), HP_NONE);
        assert_true(has_warning(&loaded.warnings, "skipped-lines"));
        free(text);
        clear(state);
    }
}

static void a_bad_period_loses_its_sample_aloud(void **state) {
    (void)state;
    const struct hp_profile *p = load_text("app 1 1.0: 9 cycles:\n\t4a leaf (/app)\n"
                                           "app 1 1.1: -9 cycles:\n\t4b other (/app)\n"
                                           "app 1 1.2: 1 cycles:\n\t4a leaf (/app)\n",
                                           &loaded);
    assert_near(function_named(p, "leaf")->self, 10);
    assert_near(p->total, 10);
    assert_contains(loaded.warnings.at[0].message, "2 lines");
}

struct outcome {
    bool ok;
    struct hp_error error;
    struct hp_loaded loaded;
    uint64_t skipped_lines, first_skipped_line;
};

static struct outcome read_in_pieces(const hp_buffer *text, unsigned jobs, size_t piece_bytes) {
    struct outcome out = {0};
    struct hp_limits limits = hp_default_limits();
    limits.max[HP_LIMIT_DEPTH] = 50;
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_int_equal(pwrite(fileno(file), text->at, text->len, 0), text->len);
    struct hp_reading in = {.source = hp_source_of_fd(dup(fileno(file)), &limits, &out.error),
                            .loaded = &out.loaded,
                            .limits = &limits,
                            .jobs = jobs};
    out.ok = hp_read_perf_script(&in, piece_bytes, &out.error);
    out.skipped_lines = in.skipped_lines;
    out.first_skipped_line = in.first_skipped_line;
    HP_EACH (p, out.loaded.profiles)
        hp_profile_finish(*p);
    hp_source_free(in.source);
    fclose(file);
    return out;
}

/* Each takes `depth` + 2 lines. Addresses never repeat, so long runs overflow the line cache. */
static void add_samples(hp_buffer *text, unsigned count, unsigned depth) {
    for (unsigned i = 0; i < count; i++) {
        hp_buffer_printf(text, "app%u 1 1.%u: %u %s:\n", i % 3, i, i + 1, i % 5 ? "a" : "b");
        for (unsigned j = 0; j < depth; j++)
            hp_buffer_printf(text, "\t%zx f%u+0x%x (/app)\n", text->len, i % (j + 7), j);
        hp_buffer_printf(text, "\n");
    }
}

static void assert_same_profile(const struct hp_profile *a, const struct hp_profile *b) {
    assert_string_equal(a->measure.event, b->measure.event);
    assert_true(a->total == b->total && a->samples == b->samples);
    assert_int_equal(a->nodes.len, b->nodes.len);
    for (hp_node_id n = 1; n < a->nodes.len; n++) {
        const struct hp_node *x = &a->nodes.at[n], *y = &b->nodes.at[n];
        assert_true(x->parent == y->parent && x->self == y->self);
        assert_text(hp_name_of(a, x->function), hp_name_of(b, y->function).at);
    }
}

static void jobs_and_pieces_do_not_change_the_result(void **state) {
    (void)state;
    const unsigned count = 8000;
    hp_buffer text = {0};
    add_samples(&text, count, 10);
    hp_buffer_printf(&text, "what is this?\n");
    add_samples(&text, count, 4);
    hp_buffer_printf(&text, "and this?\n");
    struct outcome whole = read_in_pieces(&text, 1, text.len + 1);
    assert_near(whole.loaded.profiles.at[0]->total + whole.loaded.profiles.at[1]->total,
                count * (count + 1.0));
    for (unsigned jobs = 1; jobs <= 3; jobs++) {
        struct outcome split = read_in_pieces(&text, jobs, jobs == 3 ? 100 : 4096);
        assert_int_equal(split.loaded.profiles.len, 2);
        assert_int_equal(split.skipped_lines, 2);
        assert_int_equal(split.first_skipped_line, count * 12 + 1);
        for (size_t i = 0; i < 2; i++)
            assert_same_profile(whole.loaded.profiles.at[i], split.loaded.profiles.at[i]);
        hp_loaded_clear(&split.loaded);
    }
    hp_loaded_clear(&whole.loaded);
    free(text.at);
}

static void the_first_failure_is_reported_whichever_thread_meets_it(void **state) {
    (void)state;
    hp_buffer text = {0};
    add_samples(&text, 100, 8);
    add_samples(&text, 100, 60);
    struct outcome out = read_in_pieces(&text, 4, 64);
    assert_false(out.ok);
    assert_contains(out.error.message, "line 1052: over the limit of 50 frames");
    assert_int_equal(out.loaded.profiles.len, 0);
    free(text.at);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, clear)
    const struct CMUnitTest tests[] = {
        TEST(a_header_is_read_whichever_fields_it_has),
        TEST(symbols_and_objects_may_hold_parentheses),
        TEST(own_time_in_inlined_code_goes_to_the_suffixed_function),
        TEST(a_source_line_carries_the_inlined_mark),
        TEST(a_data_address_is_not_the_sample_s_place),
        TEST(an_empty_stack_counts_and_a_record_does_not),
        TEST(a_line_that_was_cut_is_not_a_function_or_an_event),
        TEST(a_bad_period_loses_its_sample_aloud),
        TEST(jobs_and_pieces_do_not_change_the_result),
        TEST(the_first_failure_is_reported_whichever_thread_meets_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
