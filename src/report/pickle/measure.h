/* Writes what loading, dumping and copying a pickle cost, and what else was tried. */
#ifndef HP_REPORT_PICKLE_MEASURE_H
#define HP_REPORT_PICKLE_MEASURE_H

#include "analyze/analysis.h"
#include "python/measure.h"
#include "report/view.h"

struct hp_measured_pickle {
    const char *path;
    uint64_t bytes;
    unsigned protocol;
    const struct hp_measurement *measurement;
    const struct hp_analysis *analysis; /* of the measurement's profile */
};

void hp_write_measurement(const struct hp_view *view, const struct hp_measured_pickle *pickle);

#endif
