/* Files of src/ that the build puts into the program: Python scripts and the HTML viewer. */
#ifndef HP_BASE_ASSET_H
#define HP_BASE_ASSET_H

#include "base/str.h"

/* By path below src/. NUL-terminated; empty for a path that is not built in.
 * A folder of scripts, with its final slash, gives their names, one on each line.
 * mk/assets.py writes the definitions. */
struct hp_str hp_asset(const char *path);

/* The marshalled code of a script of python/scripts. The wheel has none: it suits one Python. */
struct hp_str hp_bytecode(const char *path);

#endif
