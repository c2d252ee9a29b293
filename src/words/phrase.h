/* Numbers and names as people read them. A phrase is a value: pass `hp_amount(p, w).at` on. */
#ifndef HP_WORDS_PHRASE_H
#define HP_WORDS_PHRASE_H

#include "analyze/bounds/cost.h"
#include "base/buffer.h"

/* Always valid UTF-8 without control characters. Unknown numbers give "-". */
struct hp_phrase {
    char at[512];
};

struct hp_phrase hp_phrase(const char *format, ...) HP_PRINTF(1);

struct hp_phrase hp_percent(double fraction);                             /* 54.9% */
struct hp_phrase hp_count(double count);                                  /* 802,200 */
struct hp_phrase hp_times(double count);                                  /* once, 600 times */
struct hp_phrase hp_ratio(double ratio);                                  /* 1.25x, 18x */
struct hp_phrase hp_bytes(double bytes);                                  /* 248 kB */
struct hp_phrase hp_seconds(double seconds);                              /* 1.20 s, 35.1 ms */
struct hp_phrase hp_amount(const struct hp_profile *p, hp_weight weight); /* in its unit */

/* Bounds that print alike are as good as exact to a reader. */
bool hp_bounds_meet(const struct hp_profile *p, struct hp_cost cost);

/* "54.9%", "at least 91.7%", "about 40.0% (35.2% to 61.0%)" or "roughly 40.0%". */
struct hp_phrase hp_cost_in_words(const struct hp_profile *p, struct hp_cost cost);

/* For a narrow column: "54.9%", ">=91.7%" or "~40.0%". */
struct hp_phrase hp_cost_in_brief(const struct hp_profile *p, struct hp_cost cost);

/* A builtin is shown as "_pickle.loads". */
struct hp_phrase hp_short_name(const struct hp_profile *p, hp_function_id f);

/* For a function that a sentence mentions in passing: "`match` (re/__init__.py:163)". */
struct hp_phrase hp_callee_name(const struct hp_profile *p, hp_function_id f);

/* "pandas.core" for a module's body, or for a row of an import log. */
struct hp_phrase hp_module_name(const struct hp_profile *p, hp_function_id body);

/* Without the tag of its Python version and platform. */
struct hp_phrase hp_short_module(struct hp_str module);

/* "copy.py:118", a shared object, or empty. A `line` of 0 gives the function's own. */
struct hp_phrase hp_location(const struct hp_profile *p, hp_function_id f, uint32_t line);

/* "deepcopy (copy.py:118)" */
struct hp_phrase hp_title(const struct hp_profile *p, hp_function_id f, uint32_t line);

/* Printable, and shortened in the middle to at most `width` characters. */
struct hp_phrase hp_fit(struct hp_str text, size_t width);

/* Characters, not bytes. */
size_t hp_width(struct hp_str text);

#endif
