#include "report/view.h"

size_t hp_rows_shown(const struct hp_view *view, size_t count, size_t usual) {
    size_t limit = view->limit < 0 ? usual : (size_t)view->limit;
    return view->limit == 0 || count < limit ? count : limit;
}
