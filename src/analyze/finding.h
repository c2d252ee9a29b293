/* A function to change, and the evidence for it. The `findings` folder fills these in. */
#ifndef HP_ANALYZE_FINDING_H
#define HP_ANALYZE_FINDING_H

#include "analyze/category.h"

struct hp_function_finding {
    const char *kind;                   /* a category's name, "repeated", "hot" and so on */
    const struct hp_category *category; /* or the topic; NULL for a cost that no rule knows */
    struct hp_function_cost at;         /* the function, the cost at stake, and the line */

    /* The user's function above a library's; its `function` is HP_NONE if there is none. */
    struct hp_function_cost your_code;

    char *headline; /* a sentence that names the function */
    char *why;      /* the evidence, for where the function is named already */

    /* These own their `text`, and have no `functions`. */
    hp_advice_list advice;

    bool first_of_category; /* so the category's details belong here */
    double score;           /* what findings are ranked by */
};

typedef HP_VEC(struct hp_function_finding) hp_function_findings;

void hp_function_findings_free(hp_function_findings *findings);

/* Whether it has so much of its category that the category's details describe it. */
static inline bool hp_stands_for_category(const struct hp_function_finding *finding) {
    return finding->category && finding->at.cost.value >= finding->category->set.cost.value * 0.75;
}

/* The line to change, as well as it is known; or 0. */
static inline uint32_t hp_line_to_change(const struct hp_profile *p,
                                         const struct hp_function_cost *row) {
    return row->site ? row->site->line : row->line ? row->line : hp_line_of(p, row->function);
}

#endif
