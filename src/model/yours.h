/* The one answer to "is this your code?", for reports, the recorder and fix. */
#ifndef HP_MODEL_YOURS_H
#define HP_MODEL_YOURS_H

#include "base/memory.h"
#include "base/str.h"

/* `app` has path prefixes or package names. Without any, the user's code is what is neither in the
 * standard library nor in an installed package. */
bool hp_is_yours(struct hp_str file, const hp_names *app);

#endif
