/* The JSON of `explain`, which its page carries too. */
#include "report/json.h"

enum { PATHS = 5 };

void hp_json_explanation(struct hp_json *j, const struct hp_view *view,
                         const struct hp_explanation *e) {
    const struct hp_profile *p = e->diagnosis->profile;
    struct hp_category whole = e->subject;
    if (e->category) {
        whole.parts = e->category->parts;
        whole.advice = e->category->advice;
    }
    hp_json_string(j, "unit", p->measure.unit);
    hp_json_string(j, "evidence", hp_evidence_name(p->measure.evidence));
    hp_json_number(j, "total", hp_value(p, p->total));
    hp_json_category(j, view, e->diagnosis, &whole);
    hp_json_function_costs(j, "functions", view, e->diagnosis, &e->members);
    hp_json_function_costs(j, "callees", view, e->diagnosis, &e->callees);
    hp_json_array(j, "paths");
    for (size_t i = 0; i < hp_rows_shown(view, e->paths.len, PATHS); i++) {
        const hp_ids *functions = &e->paths.at[i].functions;
        hp_json_object(j, NULL);
        hp_json_cost(j, p, e->paths.at[i].cost);
        hp_json_array(j, "frames");
        for (size_t at = functions->len; at-- > 0;)
            hp_json_str(j, NULL, hp_name_of(p, functions->at[at]));
        hp_json_array_end(j);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    hp_json_warnings(j, &e->warnings);
}
