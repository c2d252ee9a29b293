/* Turns a pstats key, (file, line, name), into a function. */
#ifndef HP_READ_PSTATS_KEY_H
#define HP_READ_PSTATS_KEY_H

#include "model/profile.h"

/* The file of a builtin is "~" or empty. Its label is kept as written, less any address. */
hp_function_id hp_pstats_function(struct hp_profile *p, struct hp_str file, uint32_t line,
                                  struct hp_str name);

#endif
