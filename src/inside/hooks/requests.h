/* The actions that begin, name and end requests. */
#ifndef HP_INSIDE_HOOKS_REQUESTS_H
#define HP_INSIDE_HOOKS_REQUESTS_H

#include "inside/hooks/hook.h"
#include "inside/ledger/ledger.h"

/* The call is a request of the kind in its word. Its values are the name, or a route's path and
 * method. With the flag it is a server's. Any other joins a request of its kind that has no name
 * yet, so a framework begins one only where no server has. */
extern const struct hp_action hp_is_request;

/* The value is the route, which with the flag is a regular expression; or what comes before it. */
extern const struct hp_action hp_gives_route, hp_gives_prefix;

/* For a request that ends without having been routed: a function of scripts/routers.py, and what
 * that gets before the method and the path. */
extern const struct hp_action hp_asks_router;

/* The value is a response whose body is made later. That is more of the same request: during a call
 * that resumes it, or with the flag from then until one closes it. */
extern const struct hp_action hp_gives_body, hp_resumes_body, hp_closes_body;

/* Allocates. The token is 0 if there is no room. */
uint32_t hp_begin_named(enum hp_kind kind, struct hp_str name);
void hp_end_request(uint32_t token);

extern void (*hp_before_request)(void);

#endif
