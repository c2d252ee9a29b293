/* A line of source on disk. */
#ifndef HP_ANALYZE_SOURCE_LINE_H
#define HP_ANALYZE_SOURCE_LINE_H

#include <stdbool.h>
#include <stdint.h>

struct hp_site {
    char *path; /* as found here, after --source-root */
    uint32_t line;
    char *code;      /* without its indentation */
    char *facts;     /* words about the call, as rules/data/README.md lists them; may be empty */
    char *argument;  /* the source of its first argument; may be empty */
    uint32_t others; /* further lines of the function that could be the call */
    uint32_t followed_call; /* see changes.h; the scripts' number for the call, or 0 */
    bool changed;           /* the file differs from the one that was recorded */
    bool only_mentions;     /* it assigns the callee or passes it on, and does not call it */
};

/* Accepts NULL. */
void hp_site_free(struct hp_site *site);

#endif
