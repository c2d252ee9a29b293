/* Where a recorded source file may be on this machine. */
#ifndef HP_ANALYZE_SOURCE_FILES_H
#define HP_ANALYZE_SOURCE_FILES_H

#include "base/buffer.h"

enum hp_likelihood {
    HP_SAME_FILE,  /* the recorded path, or where the user said it is */
    HP_LIKELY,     /* another file of that name is possible, so a mismatch is not reported */
    HP_JUST_TRIED, /* nobody pointed here, so it counts only if it fits the recording exactly */
};

struct hp_candidate {
    char *path;
    enum hp_likelihood likelihood;
};

typedef HP_VEC(struct hp_candidate) hp_candidates;

/* The regular files that `recorded` may be, best first. Roots are "DIR" or "RECORDED=DIR". */
hp_candidates hp_source_candidates(struct hp_str recorded, const hp_names *roots);
void hp_candidates_free(hp_candidates *candidates);

bool hp_is_python_file(const char *path);

/* False unless it is Python source of a sane size: a profile can name any file at all. */
bool hp_read_python_source(const char *path, hp_buffer *text);

#endif
