#include "results/results.h"

#include "advice/advice.h"
#include "findings/findings.h"

struct hp_analysis *hp_results(const struct hp_loaded *loaded,
                               const struct hp_analysis_options *options) {
    struct hp_analysis *analysis = hp_analyze(loaded, options);
    hp_advise(analysis, &options->rules);
    hp_find(analysis, options);
    return analysis;
}
