/* A store's keys, ranked by size and grouped by pattern. */
#ifndef HP_REPORT_PICKLE_STORE_H
#define HP_REPORT_PICKLE_STORE_H

#include "report/view.h"
#include "store/store.h"
#include "words/phrase.h"

/* Which keys take the most. The caller frees it. */
char *hp_store_headline(const struct hp_store *store);

void hp_write_keys(const struct hp_view *view, const char *path, const struct hp_store *store);

/* Shortened to fit a sentence; empty for NULL. */
struct hp_phrase hp_key_in_brief(const char *key);

#endif
