#include "analyze/category.h"

#include "analyze/inside.h"
#include "analyze/prepare/restore.h"

/* Below this share, a category is listed but is not the verdict. */
static const double MATTERS = 0.05;

/* The interpreter's own start and end take about this long, and would be a tiny script's verdict.
 */
enum { NEGLIGIBLE_NS = 200000 };

void hp_add_advice(hp_advice_list *list, struct hp_advice advice) {
    HP_PUSH(*list, advice);
    size_t at = list->len - 1;
    for (; at && list->at[at - 1].saves.value < advice.saves.value; at--)
        list->at[at] = list->at[at - 1];
    list->at[at] = advice;
}

struct hp_category hp_category_new(const struct hp_profile *p, const char *name,
                                   const hp_ids *functions) {
    struct hp_function_set set = hp_set_new(p, functions);
    if (hp_any_restored(p, set.is_member))
        set.cost.certainty = HP_ESTIMATE;
    return (struct hp_category){.name = name, .traits = hp_traits_of(name), .set = set};
}

void hp_category_free(struct hp_category *category) {
    hp_set_free(&category->set);
    free(category->parts.at);
    free(category->nested.at);
    free(category->commands.at);
    hp_function_costs_free(&category->inside);
    hp_function_costs_free(&category->blame);
    hp_function_costs_free(&category->origins);
    hp_function_costs_free(&category->path);
    HP_EACH (advice, category->advice) {
        free(advice->text);
        free(advice->functions.at);
    }
    free(category->advice.at);
}

void hp_examine(struct hp_category *category, const struct hp_context *context) {
    struct hp_callers callers = hp_find_callers(&category->set, context);
    category->blame = callers.blame;
    category->origins = callers.origins;
    category->path = callers.path;
    category->inside = hp_look_inside(&category->set, context);
    hp_count_calls(&category->set, &category->outer_calls, &category->calls);
}

bool hp_matters(const struct hp_category *category) {
    return !category->traits->idle &&
           !(hp_is_timed(category->set.profile) && category->set.cost.value < NEGLIGIBLE_NS) &&
           hp_share(category->set.profile, category->set.cost.value) >= MATTERS;
}

const struct hp_named_cost *hp_nested_in(const struct hp_category *outer, const char *inner) {
    HP_EACH (part, outer->nested)
        if (strcmp(part->name, inner) == 0)
            return part;
    return NULL;
}
