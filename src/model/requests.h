/* What a recording can be labelled by, and what it counts. Files have the names, not the numbers.
 */
#ifndef HP_MODEL_REQUESTS_H
#define HP_MODEL_REQUESTS_H

#include "base/str.h"

enum hp_request_kind { HP_ROUTE, HP_TASK, HP_TEST, HP_OWN_LABEL, HP_BEFORE_SERVING };

/* The label of what a process does before its first request. */
#define HP_START_UP_LABEL "start-up"

static inline const char *hp_request_kind_name(enum hp_request_kind kind) {
    static const char *const names[] = {"route", "task", "test", "label", HP_START_UP_LABEL};
    return names[kind];
}

static inline bool hp_request_kind_named(struct hp_str name, enum hp_request_kind *kind) {
    for (*kind = HP_ROUTE; *kind < HP_BEFORE_SERVING; ++*kind)
        if (hp_str_is(name, hp_request_kind_name(*kind)))
            return true;
    return hp_str_is(name, HP_START_UP_LABEL);
}

/* An operation is a kind of call that a hook counts, such as `query`. Users add their own. */
static inline bool hp_is_operation(struct hp_str name) {
    for (size_t i = 0; i < name.len; i++)
        if (!hp_is_alphanumeric(name.at[i]) && name.at[i] != '_' && name.at[i] != '-')
            return false;
    return name.len > 0;
}

/* Every recorder has had hooks for these, so a recording need not name one to have counted it. */
static inline bool hp_is_standard_operation(struct hp_str name) {
    return hp_glob("pickle|unpickle|deepcopy|serialize|deserialize|query", name);
}

#endif
