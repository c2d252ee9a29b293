/* A hook is one action that is taken at the calls of one function. scripts/hooks.py makes them
 * from the sections of rule files, and the recorder's other scripts add their own. All of this
 * folder needs the GIL. */
#ifndef HP_INSIDE_HOOKS_HOOK_H
#define HP_INSIDE_HOOKS_HOOK_H

#include "inside/hooks/values.h"
#include "inside/ledger/ledger.h"

/* What an action keeps from the start of a call for its end. Zeroed at first. */
struct hp_progress {
    bool active; /* the end is wanted */
    uint32_t token, place;
    hp_address address, other;
};

struct hp_hook;

/* May leave an exception, which hook.c deals with. */
typedef void hp_step(const struct hp_hook *hook, struct hp_call *call, struct hp_progress *p);

struct hp_action {
    const char *name;
    hp_step *start, *end; /* either may be NULL; after a start, the end comes only if `active` */
    bool own;             /* the recorder needs it even while nothing is being recorded */
    bool quick;           /* it sees to hp_try itself, where it allocates */
};

enum { HP_HOOK_VALUES = 3, HP_HOOKS_PER_FUNCTION = 8 };

struct hp_hook {
    const struct hp_action *action;
    hp_step *start, *end;    /* an action that has only a start may be taken at the end instead */
    const char *name, *word; /* the section's name, and an operation or a kind of request */
    uint32_t operation;
    enum hp_kind kind;
    bool flag; /* each action says what this and the values mean */
    struct hp_value values[HP_HOOK_VALUES];
    struct hp_value left, right; /* the condition: one is there, or the two are the same */
    bool negated;
    const void *condition; /* the same for the hooks of one section, which ask only once */
};

/* All the hooks of one function. It is never freed. */
struct hp_watch {
    struct hp_hook hooks[HP_HOOKS_PER_FUNCTION];
    size_t count;
    bool starts, ends, keeps_progress;
};

/* Whether the actions that are not the recorder's own are taken. */
extern bool hp_hooks_on;

/* Adds the hook that a tuple of scripts/hooks.py describes. False with an exception. */
bool hp_watch_add(struct hp_watch *watch, PyObject *description,
                  const struct hp_action *const *actions);

/* `progress` has an entry for each hook. Both need no exception to be set, and are false if they
 * leave one: it is the program's, as from a signal's handler. A call whose start was false has been
 * ended too. */
bool hp_call_starts(const struct hp_watch *watch, struct hp_call *call,
                    struct hp_progress *progress);
bool hp_call_ends(const struct hp_watch *watch, struct hp_call *call, struct hp_progress *progress);

/* As hp_call_ends, while the call's exception is set. It stays, unless there is a newer one. */
void hp_call_fails(const struct hp_watch *watch, struct hp_call *call,
                   struct hp_progress *progress);

/* Says in the recording, once, that a hook is not doing its work. */
void hp_hook_failed(const struct hp_hook *hook, const char *what);

#endif
