#include "analyze/finding.h"

void hp_function_findings_free(hp_function_findings *findings) {
    HP_EACH (finding, *findings) {
        hp_site_free(finding->at.site);
        hp_site_free(finding->your_code.site);
        free(finding->headline);
        free(finding->why);
        HP_EACH (advice, finding->advice)
            free(advice->text);
        free(finding->advice.at);
    }
    free(findings->at);
}
