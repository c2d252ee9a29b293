/* One function's share of a cost, and whether it may be named as a cause of it. */
#ifndef HP_ANALYZE_CALLERS_FUNCTION_COST_H
#define HP_ANALYZE_CALLERS_FUNCTION_COST_H

#include "analyze/bounds/cost.h"
#include "analyze/source/line.h"

/* How firmly a caller may be named. Writers, advice and budgets all go by this alone. */
enum hp_naming {
    HP_UNNAMED,  /* too small to mention, or a frame that only passes the call on */
    HP_POSSIBLE, /* the estimate points to it, but the evidence also allows far less */
    HP_PROVEN,
    HP_CAUSE, /* proven, the costliest, and a large part of the whole: a sentence may name it */
};

struct hp_function_cost {
    hp_function_id function;
    struct hp_cost cost;
    double calls;          /* of the function when inside, or from it when blamed; NAN if unknown */
    uint32_t line;         /* the executing line, where samples give it; otherwise 0 */
    uint32_t other_lines;  /* that have much of the cost too */
    hp_function_id next;   /* blame and origins: its heaviest callee on the way; or HP_NONE */
    bool repeats;          /* inside: mostly the same time as an earlier row, which calls it */
    enum hp_naming naming; /* blame and origins */
    struct hp_site *site;  /* blame and origins: the call, if the source was found; or NULL */
};

typedef HP_VEC(struct hp_function_cost) hp_function_costs;

static inline struct hp_function_cost hp_function_cost(hp_function_id function,
                                                       struct hp_cost cost) {
    return (struct hp_function_cost){
        .function = function, .cost = cost, .calls = NAN, .next = HP_NONE};
}

void hp_sort_function_costs(hp_function_costs *rows);
void hp_function_costs_free(hp_function_costs *rows);

/* NULL when the function has no row. */
const struct hp_function_cost *hp_row_of(const hp_function_costs *rows, hp_function_id f);

/* Sets `naming` on sorted rows that share `whole` between them. */
void hp_decide_naming(const struct hp_profile *p, hp_function_costs *rows, struct hp_cost whole);

/* NULL for HP_UNNAMED. */
const char *hp_naming_name(enum hp_naming naming);

/* The first row, if it may be named at least that firmly; otherwise NULL. */
static inline const struct hp_function_cost *hp_named(const hp_function_costs *rows,
                                                      enum hp_naming least) {
    return rows->len && rows->at[0].naming >= least ? rows->at : NULL;
}

/* The first row's function, if it is proven to have some of the cost; otherwise HP_NONE. */
static inline hp_function_id hp_first_proven(const hp_function_costs *rows) {
    return hp_named(rows, HP_PROVEN) ? rows->at[0].function : HP_NONE;
}

#endif
