#include "advice/text.h"

#include "advice/conditions.h"
#include "advice/imports.h"

enum { MAX_NAME_BYTES = 32 };

/* "pandas and boto3" */
static void add_packages(hp_buffer *out, const struct hp_subject *subject) {
    hp_packages packages = hp_heavy_packages(subject->diagnosis);
    size_t left = 0, start = out->len;
    HP_EACH (package, packages)
        left += package->can_defer;
    HP_EACH (package, packages) {
        if (!package->can_defer)
            continue;
        const char *joint = out->len == start ? "" : left > 1 ? ", " : " and ";
        hp_buffer_printf(out, "%s%.*s", joint, MAX_NAME_BYTES, package->name);
        left--;
    }
    if (out->len == start)
        hp_buffer_add(out, hp_str("rarely used packages"));
    hp_packages_free(&packages);
}

static const char *argument_of(const struct hp_subject *subject) {
    const struct hp_function_cost *call = hp_main_call(subject);
    const char *argument = call ? call->site->argument : "";
    return argument[0] && strlen(argument) <= MAX_NAME_BYTES ? argument : "value";
}

char *hp_advice_text(const struct hp_subject *subject, const char *text) {
    hp_buffer out = {0};
    for (struct hp_str rest = hp_str(text); rest.len;) {
        if (hp_str_skip(&rest, "{argument}")) {
            hp_buffer_add(&out, hp_str(argument_of(subject)));
        } else if (hp_str_skip(&rest, "{packages}")) {
            add_packages(&out, subject);
        } else {
            hp_buffer_add(&out, hp_str_head(rest, 1));
            rest = hp_str_from(rest, 1);
        }
    }
    return out.at;
}
