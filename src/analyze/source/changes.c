#include "analyze/source/changes.h"

#include "analyze/source/files.h"
#include "model/path.h"
#include "python/call.h"

/* Either the user's files, or all that are not a library's. False if one of the user's is not
 * here, since that one could do anything to the value. */
static bool pass_files(struct hp_arguments *a, const struct hp_diagnosis *d, const hp_names *roots,
                       bool yours) {
    const struct hp_profile *p = d->profile;
    bool *seen = HP_NEW(bool, p->strings.strings.len), all_here = true;
    hp_pass_list(a, yours ? "yours" : "local");
    for (hp_function_id f = 0; all_here && f < p->functions.len; f++) {
        if (hp_kind_of(p, f) != HP_PYTHON || seen[p->functions.at[f].key.file])
            continue;
        seen[p->functions.at[f].key.file] = true;
        if (yours ? !d->context.yours[f] : hp_path_place(hp_file_of(p, f)).owner != HP_OWNER_USER)
            continue;
        hp_candidates found = hp_source_candidates(hp_file_of(p, f), roots);
        if (found.len && hp_is_python_file(found.at[0].path))
            hp_pass_path(a, NULL, found.at[0].path);
        else
            all_here = !yours;
        hp_candidates_free(&found);
    }
    hp_end_list(a);
    free(seen);
    return all_here;
}

static bool take_fact(void *context, struct hp_reply *r, struct hp_error *err) {
    (void)err;
    struct hp_site *site = context;
    struct hp_str fact = hp_reply_text(r);
    char *facts = hp_format("%s %.*s", site->facts, HP_STR_ARG(fact));
    free(site->facts);
    site->facts = facts;
    return true;
}

void hp_follow_changes(const struct hp_diagnosis *d, const hp_names *source_roots,
                       struct hp_site *site) {
    hp_buffer source = {0};
    if (site && site->followed_call && hp_read_python_source(site->path, &source)) {
        struct hp_arguments arguments = {0};
        hp_pass_path(&arguments, "path", site->path);
        hp_pass_bytes(&arguments, "data", hp_buffer_str(&source));
        hp_pass_integer(&arguments, "call", site->followed_call);
        pass_files(&arguments, d, source_roots, false);
        hp_pass_flag(&arguments, "whole", pass_files(&arguments, d, source_roots, true));
        hp_python_call("changes", "find", &arguments, take_fact, site, &(struct hp_error){0});
    }
    free(source.at);
}
