#include "read/formats.h"

/* In the order of trying: binary formats, then structured text, then the loosest text. */
#define READERS(ROW)                                                                               \
    ROW(pstats)                                                                                    \
    ROW(graph)                                                                                     \
    ROW(samples)                                                                                   \
    ROW(perf_data)                                                                                 \
    ROW(pickle)                                                                                    \
    ROW(pprof)                                                                                     \
    ROW(unsupported)                                                                               \
    ROW(svg)                                                                                       \
    ROW(speedscope)                                                                                \
    ROW(pyinstrument)                                                                              \
    ROW(chrome_trace)                                                                              \
    ROW(scalene)                                                                                   \
    ROW(callgrind)                                                                                 \
    ROW(line_profiler_text)                                                                        \
    ROW(pyinstrument_text)                                                                         \
    ROW(py_spy_top)                                                                                \
    ROW(yappi_text)                                                                                \
    ROW(importtime)                                                                                \
    ROW(perf_report)                                                                               \
    ROW(pstats_text)                                                                               \
    ROW(perf_script)                                                                               \
    ROW(flame_text)                                                                                \
    ROW(folded)

#define DECLARE(name) extern const struct hp_reader hp_##name##_reader;
READERS(DECLARE)

#define ADDRESS(name) &hp_##name##_reader,
static const struct hp_reader *const readers[] = {READERS(ADDRESS)};

const struct hp_reader *hp_reader_at(size_t index) {
    for (size_t i = 0; i < HP_COUNT(readers); i++)
        if (!readers[i]->only_refuses && !index--)
            return readers[i];
    return NULL;
}

const struct hp_reader *hp_reader_named(const char *name) {
    const struct hp_reader *reader = NULL;
    for (size_t i = 0; (reader = hp_reader_at(i)) && strcmp(reader->name, name) != 0;)
        i++;
    return reader;
}

const struct hp_reader *hp_detect_reader(struct hp_str head) {
    const struct hp_reader *possible = NULL;
    for (size_t i = 0; i < HP_COUNT(readers); i++) {
        enum hp_match match = readers[i]->probe(head);
        if (match == HP_YES)
            return readers[i];
        if (match == HP_MAYBE && !possible)
            possible = readers[i];
    }
    return possible;
}
