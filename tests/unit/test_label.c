#include "support.h"

#include "read/label.h"

static struct hp_profile *new_profile(void) {
    return hp_profile_new((struct hp_measure){"samples", NULL, HP_SAMPLED, HP_STACKS});
}

static void each_producers_label_gives_its_parts(void **state) {
    (void)state;
    static const struct {
        const char *label, *name, *file, *module;
        enum hp_kind kind;
        uint32_t executing, defined;
    } cases[] = {
        {"deepcopy (copy.py:136)", "deepcopy", "copy.py", "", HP_PYTHON, 136, 0},
        {"f (C:\\P (x86)\\a.py:3)", "f", "C:\\P (x86)\\a.py", "", HP_PYTHON, 3, 0},
        {"f (<frozen site>)", "f", "<frozen site>", "", HP_PYTHON, 0, 0},
        {"save (_pickle.c:4408)", "save", "_pickle.c", "", HP_NATIVE, 4408, 0},
        {"free (libc.so.6)", "free", "", "libc.so.6", HP_NATIVE, 0, 0},
        {"collect (python3.12)", "collect", "", "python3.12", HP_NATIVE, 0, 0},
        {"C:\\a.py:Row.get:9", "Row.get", "C:\\a.py", "", HP_PYTHON, 9, 0},
        {"/usr/bin/tool:main:2", "main", "/usr/bin/tool", "", HP_PYTHON, 2, 0},
        {"abc.py:128:check", "check", "abc.py", "", HP_PYTHON, 0, 128},
        {"abc.py:128(check)", "check", "abc.py", "", HP_PYTHON, 0, 128},
        {"~:0:<isinstance>", "<isinstance>", "", "", HP_BUILTIN, 0, 0},
        {"<built-in method time.sleep>", "<built-in method time.sleep>", "", "", HP_BUILTIN, 0, 0},
        {"<orjson.loads>", "<orjson.loads>", "", "", HP_BUILTIN, 0, 0},
        {"(idle)", "(idle)", "", "", HP_BUILTIN, 0, 0},
        {":GC:", "<GC>", "", "", HP_BUILTIN, 0, 0},
        {"py::load:/app/a.py", "load", "/app/a.py", "", HP_PYTHON, 0, 0},
        {"libc.so.1`malloc+0x1c", "malloc", "", "libc.so.1", HP_NATIVE, 0, 0},
        {"Busy:::main_[j]", "Busy:::main", "", "", HP_NATIVE, 0, 0},
        {"thread (7): MainThread", "thread (7): MainThread", "", "", HP_GROUP, 0, 0},
        {"T0:26048", "T0:26048", "", "", HP_GROUP, 0, 0},
    };
    struct hp_profile *p = new_profile();
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        hp_frame_id id = hp_label_frame(p, hp_str(cases[i].label));
        hp_function_id f = p->frames.at[id].function;
        assert_string_equal(hp_name_of(p, f).at, cases[i].name);
        assert_string_equal(hp_file_of(p, f).at, cases[i].file);
        assert_string_equal(hp_module_of(p, f).at, cases[i].module);
        assert_int_equal(hp_kind_of(p, f), cases[i].kind);
        assert_int_equal(p->frames.at[id].line, cases[i].executing);
        assert_int_equal(p->functions.at[f].key.line, cases[i].defined);
    }
    hp_profile_free(p);
}

static void only_the_outer_end_of_a_stack_has_groups(void **state) {
    (void)state;
    struct hp_loaded loaded = {0};
    const struct hp_profile *p = load_text("python3;main;T1;read_[k];copy_[i] 4\n", &loaded);
    assert_int_equal(hp_kind_of(p, p->nodes.at[1].function), HP_GROUP);
    assert_int_equal(hp_kind_of(p, function_id(p, "T1")), HP_NATIVE);
    assert_int_equal(hp_kind_of(p, function_id(p, "read")), HP_KERNEL);
    assert_near(function_named(p, "read")->self, 4);
    hp_loaded_clear(&loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_producers_label_gives_its_parts),
        cmocka_unit_test(only_the_outer_end_of_a_stack_has_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
