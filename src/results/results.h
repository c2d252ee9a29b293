/* Runs the stages that turn prepared profiles into what every report is written from. */
#ifndef HP_RESULTS_RESULTS_H
#define HP_RESULTS_RESULTS_H

#include "analyze/analysis.h"

/* The analysis with its advice and findings. Borrows `loaded`; release it with hp_analysis_free. */
struct hp_analysis *hp_results(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options);

#endif
