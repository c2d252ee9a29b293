/* What a recording can be labelled by, and what it counts. Files have the names, not the numbers.
 */
#ifndef HP_MODEL_REQUESTS_H
#define HP_MODEL_REQUESTS_H

#include "base/str.h"

enum hp_request_kind { HP_ROUTE, HP_TASK, HP_TEST, HP_OWN_LABEL, HP_BEFORE_SERVING };

enum hp_operation {
    HP_PICKLE,
    HP_UNPICKLE,
    HP_DEEPCOPY,
    HP_SERIALIZE,
    HP_DESERIALIZE,
    HP_QUERY,
    HP_OPERATION_COUNT
};

/* The label of what a process does before its first request. */
#define HP_START_UP_LABEL "start-up"

static inline const char *hp_request_kind_name(enum hp_request_kind kind) {
    static const char *const names[] = {"route", "task", "test", "label", HP_START_UP_LABEL};
    return names[kind];
}

static inline const char *hp_operation_name(enum hp_operation operation) {
    static const char *const names[] = {"pickle",    "unpickle",    "deepcopy",
                                        "serialize", "deserialize", "query"};
    return names[operation];
}

static inline bool hp_request_kind_named(struct hp_str name, enum hp_request_kind *kind) {
    for (*kind = HP_ROUTE; *kind < HP_BEFORE_SERVING; ++*kind)
        if (hp_str_is(name, hp_request_kind_name(*kind)))
            return true;
    return hp_str_is(name, HP_START_UP_LABEL);
}

static inline bool hp_operation_named(struct hp_str name, enum hp_operation *operation) {
    for (*operation = HP_PICKLE; *operation < HP_OPERATION_COUNT; ++*operation)
        if (hp_str_is(name, hp_operation_name(*operation)))
            return true;
    return false;
}

static inline bool hp_has_payload(enum hp_operation operation) {
    return operation != HP_DEEPCOPY && operation != HP_QUERY;
}

#endif
