/* The JSON of `diff`, which its page carries too. */
#include "report/json.h"
#include "report/requests/requests.h"
#include "report/verdict.h"

static void json_change(struct hp_json *j, const struct hp_diff *diff,
                        const struct hp_change *change) {
    static const char *const keys[][3] = {{"before", "before_share", "before_self"},
                                          {"after", "after_share", "after_self"}};
    int named = hp_naming_side(change);
    hp_json_object(j, NULL);
    if (change->function[named] != HP_NONE) {
        hp_json_identity(j, diff->side[named]->profile, change->function[named]);
        hp_json_string(j, "status", hp_change_status(change));
    } else {
        hp_json_string(j, "name", change->name);
    }
    if (change->category)
        hp_json_string(j, "category", change->category);
    enum hp_certainty certainty = HP_EXACT;
    for (int side = 0; side < 2; side++) {
        const struct hp_profile *p = diff->side[side]->profile;
        hp_json_number(j, keys[side][0],
                       hp_value(p, hp_scaled(diff, side, change->cost[side].value)));
        hp_json_number(j, keys[side][1], hp_share(p, change->cost[side].value));
        if (change->function[named] != HP_NONE && !change->category)
            hp_json_number(j, keys[side][2],
                           hp_value(p, hp_scaled(diff, side, change->self[side])));
        certainty = change->cost[side].certainty == HP_EXACT ? certainty : HP_ESTIMATE;
    }
    hp_json_number(j, "delta", hp_value(diff->side[HP_AFTER]->profile, change->delta));
    hp_json_string(j, "certainty", hp_certainty_name(certainty));
    hp_json_object_end(j);
}

void hp_json_changes(struct hp_json *j, const char *key, const struct hp_view *view,
                     const struct hp_diff *diff, const hp_changes *changes) {
    hp_json_array(j, key);
    for (size_t i = 0; i < hp_rows_shown(view, changes->len, HP_JSON_ROWS); i++)
        json_change(j, diff, &changes->at[i]);
    hp_json_array_end(j);
}

static void json_causes(struct hp_json *j, const struct hp_diff *diff) {
    hp_json_array(j, "causes");
    HP_EACH (cause, diff->causes) {
        int side = cause->function[HP_AFTER] != HP_NONE ? HP_AFTER : HP_BEFORE;
        hp_json_object(j, NULL);
        hp_json_identity(j, diff->side[side]->profile, cause->function[side]);
        hp_json_number(j, "delta", hp_value(diff->side[side]->profile, cause->delta));
        hp_json_string(j, "certainty", hp_certainty_name(HP_ESTIMATE));
        hp_json_string(j, "why", cause->why);
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
}

void hp_json_diff(struct hp_json *j, const char *key, const struct hp_view *view,
                  const struct hp_diff *diff) {
    const struct hp_profile *after = diff->side[HP_AFTER]->profile;
    hp_json_object(j, key);
    hp_json_number(j, "schema", 1);
    hp_json_string(j, "unit", after->measure.unit);
    hp_json_number(j, "before", hp_value(after, diff->side[HP_BEFORE]->profile->total));
    hp_json_number(j, "after", hp_value(after, after->total));
    hp_json_number(j, "scale", diff->scale);
    char *verdict = hp_diff_sentence(diff);
    hp_json_string(j, "verdict", verdict);
    free(verdict);
    json_causes(j, diff);
    hp_json_request_changes(j, view, diff->side);
    hp_json_changes(j, "categories", view, diff, &diff->categories);
    hp_json_changes(j, "callers", view, diff, &diff->callers);
    hp_json_changes(j, "origins", view, diff, &diff->origins);
    hp_json_changes(j, "functions", view, diff, &diff->functions);
    hp_changes own = hp_own_changes(diff);
    hp_json_changes(j, "own_changes", view, diff, &own);
    free(own.at);
    hp_json_changes(j, "paths", view, diff, &diff->paths);
    hp_json_warnings(j, &diff->warnings);
    hp_json_object_end(j);
}
