#include "rules/traits.h"

#include "base/memory.h"

#include <string.h>

#define CALLS .call = "call", .calls = "calls", .inner_calls = "inner calls"

static const struct {
    const char *name;
    struct hp_traits traits;
} known[] = {
    {"deserialize", {"deserialising", CALLS}},
    {"serialize", {"serialising", CALLS}},
    {"deepcopy", {"deep-copying", .call = "copy", .calls = "copies", .inner_calls = "objects"}},
    {"pickle", {"pickling", CALLS, .seen_by_tracer = true}},
    {"unpickle", {"unpickling", CALLS, .seen_by_tracer = true}},
    {"import", {"importing", .runs_modules = true}},
    {"regex", {"compiling regular expressions", CALLS}},
    {"gc", {"collecting garbage", CALLS}},
    {"alloc", {"allocating memory", CALLS}},
    {"lock", {"taking locks", CALLS}},
    {"wait", {"waiting", CALLS, .idle = true}},
};

const struct hp_traits *hp_traits_of(const char *category) {
    static const struct hp_traits usual = {CALLS};
    for (size_t i = 0; i < HP_COUNT(known); i++)
        if (strcmp(known[i].name, category) == 0)
            return &known[i].traits;
    return &usual;
}
