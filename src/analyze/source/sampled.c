#include "analyze/source/sampled.h"

#include "rules/match.h"

/* A sampler may shorten paths, and does not know the line of a definition. */
static bool is_same(const struct hp_profile *p, hp_function_id f, hp_function_id in_twin) {
    const struct hp_profile *twin = p->sampled_twin;
    if (!hp_is_function(p, f) || !hp_is_function(twin, in_twin))
        return false;
    struct hp_str file = hp_file_of(twin, in_twin);
    return file.len && hp_str_same(hp_bare_name(p, f), hp_bare_name(twin, in_twin)) &&
           hp_str_ends(hp_file_of(p, f), file.at);
}

static uint64_t samples_of(const struct hp_profile *twin, hp_weight weight) {
    return (uint64_t)fmin(ceil(hp_is_timed(twin) ? weight / 1e6 : weight), INT32_MAX);
}

void hp_pass_sampled_lines(struct hp_arguments *rows, const struct hp_profile *p,
                           hp_function_id caller, hp_function_id callee) {
    const struct hp_profile *twin = p->sampled_twin;
    for (hp_node_id n = 1; twin && n < twin->nodes.len; n++) {
        const struct hp_node *node = &twin->nodes.at[n];
        uint32_t line = twin->frames.at[node->frame].line;
        if (!line || !is_same(p, caller, node->function))
            continue;
        hp_weight in_callee = 0;
        HP_EACH_CHILD (child, twin, n)
            if (is_same(p, callee, twin->nodes.at[child].function))
                in_callee += twin->nodes.at[child].total;
        hp_pass_list(rows, NULL);
        hp_pass_integer(rows, NULL, line);
        hp_pass_integer(rows, NULL, samples_of(twin, node->total));
        hp_pass_integer(rows, NULL, samples_of(twin, in_callee));
        hp_end_list(rows);
    }
}
