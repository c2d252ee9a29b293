#include "report/report.h"

#include "report/csv.h"
#include "report/json.h"
#include "report/page/page.h"
#include "report/sections.h"
#include "report/summary.h"

enum { TOP_ROWS = 25 };

void hp_write_report(const struct hp_view *view, const struct hp_analysis *analysis) {
    if (view->format == HP_HTML) {
        hp_page_report(view, analysis);
    } else if (view->format == HP_JSON) {
        hp_json_report(&(struct hp_json){.out = view->out}, NULL, view, analysis);
        putc('\n', view->out);
    } else if (view->format == HP_CSV) {
        hp_csv_categories(view, analysis);
    } else {
        hp_write_summary(view, analysis);
    }
}

void hp_write_top(const struct hp_view *view, const struct hp_analysis *analysis) {
    if (view->format == HP_CSV) {
        hp_csv_functions(view, analysis);
        return;
    }
    if (view->format == HP_JSON || view->format == HP_HTML) {
        hp_write_report(view, analysis);
        return;
    }
    HP_EACH (d, analysis->diagnoses) {
        if (d > analysis->diagnoses.at)
            hp_blank_line(view);
        hp_paragraph(view, HP_PLAIN, "%s", hp_caption(analysis->loaded, d->profile).at);
        hp_blank_line(view);
        hp_write_functions(view, d, TOP_ROWS);
    }
    hp_write_warnings(view, &analysis->warnings);
}
