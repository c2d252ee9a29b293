/* Saves a loaded set in the format of model/graph_file.h. */
#ifndef HP_EXPORT_GRAPH_H
#define HP_EXPORT_GRAPH_H

#include "model/loaded.h"

#include <stdio.h>

/* Takes profiles as they were loaded, and finishes them: the bytes then do not depend on the order
 * in which they were built. */
void hp_write_graph(FILE *out, struct hp_loaded *loaded);

#endif
