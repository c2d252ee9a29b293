/* What a line of Python calls, by a quick look at its text. */
#ifndef HP_ANALYZE_SOURCE_CALLS_H
#define HP_ANALYZE_SOURCE_CALLS_H

#include "base/buffer.h"

typedef HP_VEC(struct hp_str) hp_lines;

/* Borrows the text. Line 1 has the index 1. The caller frees `.at`. */
hp_lines hp_lines_of(struct hp_str source);

/* Takes the next called name off `line`, such as "pickle.loads" or ".execute", into `name`. The
 * `imports` of its file undo `from pickle import loads` and `import pickle as p`. False at the
 * end. */
bool hp_next_call(struct hp_str *line, const hp_lines *imports, hp_buffer *name);

/* Those of the lines that start an import. The caller frees `.at`. */
hp_lines hp_imports_among(const hp_lines *lines);

#endif
