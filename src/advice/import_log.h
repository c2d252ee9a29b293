/* The packages of a -X importtime log, which has names but no files. */
#ifndef HP_ADVICE_IMPORT_LOG_H
#define HP_ADVICE_IMPORT_LOG_H

#include "model/profile.h"

/* The nodes of the modules that the program itself imports. The caller frees `.at`. */
hp_ids hp_programs_imports(const struct hp_profile *p);

/* "scipy" for the node of scipy.stats. */
struct hp_str hp_logged_package(const struct hp_profile *p, hp_node_id n);

#endif
