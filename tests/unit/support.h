/* What the unit tests share. Include it first: cmocka needs these headers before its own. */
#ifndef HP_TESTS_SUPPORT_H
#define HP_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "read/load.h"

#define assert_near(actual, expected) check_near(actual, expected, __FILE__, __LINE__)
void check_near(double actual, double expected, const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Loads the bytes as a file, leaving the profiles unfinished. `format` may be NULL. */
bool load_bytes(struct hp_str bytes, const char *format, struct hp_loaded *loaded,
                struct hp_error *err);

/* Loads text that must be good, finishes its profiles, checks that their totals reconcile, and
 * returns the first. */
const struct hp_profile *load_text(const char *text, struct hp_loaded *loaded);

/* The only function of that name; fails the test otherwise. */
hp_function_id function_id(const struct hp_profile *p, const char *name);
const struct hp_function *function_named(const struct hp_profile *p, const char *name);

bool has_warning(const hp_warnings *warnings, const char *id);

#endif
