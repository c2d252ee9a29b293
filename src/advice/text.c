#include "advice/text.h"

#include "advice/imports.h"
#include "model/path.h"

enum { MAX_NAME_BYTES = 48 };

static void add_function(hp_buffer *out, const struct hp_subject *subject, const char *word,
                         const hp_function_costs *rows) {
    const struct hp_profile *p = subject->diagnosis->profile;
    struct hp_str name = hp_str("");
    if (hp_named(rows, HP_CAUSE) && hp_kind_of(p, rows->at[0].function) == HP_PYTHON) {
        name = hp_bare_name(p, rows->at[0].function);
        if (hp_str_starts(name, "<"))
            name = hp_path_base(hp_file_of(p, rows->at[0].function));
    }
    if (name.len && name.len <= MAX_NAME_BYTES)
        hp_buffer_printf(out, " %s %.*s", word, HP_STR_ARG(name));
}

static void add_times(hp_buffer *out, double calls) {
    if (!(calls >= 2 && calls < 1e15)) {
        hp_buffer_add(out, hp_str("over and over"));
        return;
    }
    char *digits = hp_format("%.0f", calls);
    for (size_t left = strlen(digits), at = 0; left; left--, at++)
        hp_buffer_printf(out, "%s%c", at && left % 3 == 0 ? "," : "", digits[at]);
    hp_buffer_add(out, hp_str(" times"));
    free(digits);
}

/* "pandas and boto3" */
static void add_packages(hp_buffer *out, const struct hp_subject *subject) {
    hp_packages names = hp_packages_to_defer(subject);
    for (size_t i = 0; i < names.len; i++) {
        const char *joint = i == 0 ? "" : i + 1 < names.len ? ", " : " and ";
        hp_buffer_printf(out, "%s%.*s", joint, MAX_NAME_BYTES, names.at[i]);
        free(names.at[i]);
    }
    if (!names.len)
        hp_buffer_add(out, hp_str("rarely used packages (python -X importtime ranks them)"));
    free(names.at);
}

char *hp_advice_text(const struct hp_subject *subject, const char *text) {
    hp_buffer out = {0};
    for (struct hp_str rest = hp_str(text); rest.len;) {
        if (hp_str_skip(&rest, "{in origin}")) {
            add_function(&out, subject, "in", &subject->category->origins);
        } else if (hp_str_skip(&rest, "{of origin}")) {
            add_function(&out, subject, "of", &subject->category->origins);
        } else if (hp_str_skip(&rest, "{in blame}")) {
            add_function(&out, subject, "in", &subject->category->blame);
        } else if (hp_str_skip(&rest, "{times}")) {
            add_times(&out, subject->category->outer_calls);
        } else if (hp_str_skip(&rest, "{packages}")) {
            add_packages(&out, subject);
        } else {
            hp_buffer_add(&out, hp_str_head(rest, 1));
            rest = hp_str_from(rest, 1);
        }
    }
    return out.at;
}
