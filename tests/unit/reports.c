#include "reports.h"

#include "analyze/prepare/prepare.h"
#include "report/json.h"
#include "results/results.h"

struct hp_analysis *analyze(struct hp_loaded *loaded) {
    struct hp_error err;
    assert_true(hp_prepare(loaded, &(struct hp_filter){0}, &err));
    return hp_results(loaded, &(struct hp_analysis_options){0});
}

char *whole_graph(struct hp_loaded *loaded) {
    struct hp_analysis *analysis = analyze(loaded);
    char *text;
    size_t len;
    struct hp_view view = {.out = open_memstream(&text, &len)};
    size_t inputs = loaded->inputs.len;
    loaded->inputs.len = 0;
    hp_json_report(&(struct hp_json){.out = view.out}, NULL, &view, analysis);
    loaded->inputs.len = inputs;
    HP_EACH (p, loaded->profiles)
        HP_EACH (edge, (*p)->edges)
            fprintf(view.out, "\n%u %u %.0f %.0f %.0f %.0f", edge->caller, edge->callee, edge->self,
                    edge->total, edge->calls, edge->primitive_calls);
    fclose(view.out);
    hp_analysis_free(analysis);
    hp_loaded_clear(loaded);
    return text;
}
