#include "advice/editable.h"

#include "model/path.h"

/* "json" for json/decoder.py; empty for the user's code and for builtins. */
static struct hp_str library_of(const struct hp_diagnosis *d, hp_function_id f) {
    if (hp_kind_of(d->profile, f) != HP_PYTHON || hp_is_editable(d, f))
        return hp_str("");
    struct hp_str path = hp_path_place(hp_file_of(d->profile, f)).relative;
    return hp_str_head(path, strcspn(path.at, "/\\"));
}

/* datetime.strptime is a builtin that calls _strptime.py. */
static bool passes_on(const struct hp_subject *subject, const struct hp_edge *edge) {
    const struct hp_diagnosis *d = subject->diagnosis;
    struct hp_str library = library_of(d, edge->caller);
    if (subject->category->set.is_member[edge->caller] &&
        (!library.len || hp_kind_of(d->profile, edge->callee) != HP_PYTHON))
        return true;
    return library.len && hp_str_same(library, library_of(d, edge->callee));
}

bool hp_call_is_editable(const struct hp_subject *subject, const hp_ids *functions,
                         const struct hp_patterns *through, hp_weight cost) {
    const struct hp_diagnosis *d = subject->diagnosis;
    const struct hp_profile *p = d->profile;
    bool *seen = HP_NEW(bool, p->functions.len), *allowed = HP_NEW(bool, p->functions.len);
    hp_ids pending = {0};
    hp_match_any(d->matcher, through, &pending);
    while (pending.len)
        allowed[pending.at[--pending.len]] = true;
    HP_EACH (f, *functions) {
        HP_PUSH(pending, *f);
        seen[*f] = true;
    }
    hp_weight users = 0, others = 0;
    while (pending.len) {
        hp_function_id f = pending.at[--pending.len];
        HP_EACH_CALLER (edge, p, f) {
            if (seen[edge->caller])
                continue;
            if (allowed[edge->caller] || passes_on(subject, edge)) {
                HP_PUSH(pending, edge->caller);
                seen[edge->caller] = true;
            } else if (hp_kind_of(p, edge->caller) == HP_PYTHON) {
                *(hp_is_editable(d, edge->caller) ? &users : &others) += fmax(edge->total, 0);
            }
        }
    }
    free(pending.at);
    free(allowed);
    free(seen);
    return users >= cost / 2 || others <= users;
}
