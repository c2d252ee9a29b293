/* The requests in progress, and the sums that have not been written yet. Any thread may call these.
 *
 * A request is known by a token, which the program's context variable carries into whatever works
 * for it. 0, and the token of a request that has ended, stand for no request. A route is known only
 * after routing, so sums wait with their request until it has its name. */
#ifndef HP_RECORD_SAMPLER_LEDGER_H
#define HP_RECORD_SAMPLER_LEDGER_H

#include "base/buffer.h"
#include "model/requests.h"
#include "record/sampler/layout.h"

enum hp_operation {
    HP_PICKLE,
    HP_UNPICKLE,
    HP_DEEPCOPY,
    HP_SERIALIZE,
    HP_DESERIALIZE,
    HP_QUERY,
    HP_OPERATION_COUNT
};

static inline const char *hp_operation_name(enum hp_operation operation) {
    static const char *const names[] = {"pickle",    "unpickle",    "deepcopy",
                                        "serialize", "deserialize", "query"};
    return names[operation];
}

int64_t hp_now_ns(void);

/* The child starts afresh, since its parent reports what happened so far. */
void hp_ledger_before_fork(void);
void hp_ledger_after_fork(bool in_child);

/* Unless `final`, the name is used only if hp_request_name gives no better one. */
uint32_t hp_request_begin(enum hp_request_kind kind, struct hp_str name, bool final,
                          uint32_t outer);
void hp_request_name(uint32_t token, struct hp_str name, bool final);
void hp_request_end(uint32_t token);

/* Says where to look while no thread runs the request. Token 0 is the main coroutine of a program
 * that has no requests. Returns the coroutine given before. */
hp_address hp_request_await(uint32_t token, hp_address coroutine);

/* The number of a line of the user's code. 0 is for work that no such line started. */
uint32_t hp_ledger_place(struct hp_str name, struct hp_str file, uint32_t line);

void hp_ledger_count(uint32_t token, enum hp_operation operation, uint32_t place, uint64_t bytes);

/* Notes that a file in the recording's hidden folder has a payload of that place. */
void hp_ledger_keep(enum hp_operation operation, uint32_t place, uint64_t bytes,
                    struct hp_str file);

/* The rest is for the sampling thread. */

bool hp_request_is_live(uint32_t token);
bool hp_request_is_in_route(uint32_t token);

void hp_ledger_begin_tick(void);

/* Adds a sample. The request, and those around it, are not awaiting at this tick. */
void hp_ledger_sample(uint32_t token, uint32_t stack, int64_t weight_ns);

/* Adds time to the stretches of a coroutine's frame; see stretches.h. */
void hp_ledger_stretch(uint32_t token, uint32_t frame, bool is_new, int64_t weight_ns);

struct hp_awaiting {
    uint32_t token;
    hp_address coroutine;
};

typedef HP_VEC(struct hp_awaiting) hp_awaitings;

/* Lists the requests that have had no sample at this tick. One in a suspended greenlet has no
 * coroutine. */
void hp_ledger_find_awaiting(hp_awaitings *found);

/* Moves the sums to the output. With `all`, requests that still lack their name give theirs too. */
void hp_ledger_write(bool all);

#endif
