/* Decides which of the time in finished profiles counts. */
#ifndef HP_ANALYZE_REQUESTS_NARROW_H
#define HP_ANALYZE_REQUESTS_NARROW_H

#include "model/loaded.h"

/* Leaves out waiting for work, and the start-up of a service unless `patterns` ask for it. With
 * patterns, keeps only the requests that match; that none does is an error unless `may_lack`. */
bool hp_keep_requests(struct hp_loaded *loaded, const hp_names *patterns, bool may_lack,
                      struct hp_error *err);

/* A route also goes by its path alone, and a test or task by the last part of its name. */
bool hp_request_fits(const char *pattern, struct hp_str name);

#endif
