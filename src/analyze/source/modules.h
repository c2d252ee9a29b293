/* The modules whose import a profile recorded. */
#ifndef HP_ANALYZE_SOURCE_MODULES_H
#define HP_ANALYZE_SOURCE_MODULES_H

#include "model/profile.h"

struct hp_module {
    hp_function_id function; /* its top-level code */
    hp_weight total;

    /* "pandas.core" for a library's. Where the user's packages begin is unknown, so theirs is the
     * whole path after a dot: ".srv.app.jobs". */
    char *name;
};

typedef HP_VEC(struct hp_module) hp_modules;

/* At most `most` of those above `least`, heaviest first. The program's main module is among them.
 */
hp_modules hp_heaviest_modules(const struct hp_profile *p, hp_weight least, size_t most);
void hp_modules_free(hp_modules *modules);

/* The packages that the heavy ones of the user's modules import at their top level, as a glob for
 * hp_glob. A new string; NULL unless the source of all those modules is found. */
char *hp_imported_at_top(const struct hp_profile *p, const bool *yours,
                         const hp_names *source_roots);

#endif
