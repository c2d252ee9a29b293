/* Each of these adds leads of one kind. Their scores decide which become findings. */
#ifndef HP_FINDINGS_SOURCES_H
#define HP_FINDINGS_SOURCES_H

#include "findings/evidence.h"

struct hp_search {
    const struct hp_diagnosis *diagnosis;
    const struct hp_analysis_options *options;
    struct hp_work work; /* of the user's code */
    hp_leads leads;
};

/* The user's functions, and then the libraries' functions beneath them. */
void hp_leads_in_your_code(struct hp_search *search);
void hp_leads_in_libraries(struct hp_search *search);

/* Coroutines that wait, and that compute, while their event loop cannot run. */
void hp_leads_in_blocked_loops(struct hp_search *search);
void hp_leads_in_stretches(struct hp_search *search);
struct hp_lead hp_blocking_lead(const struct hp_profile *p, hp_function_id f, hp_weight weight);

/* For when the user's code leads nowhere, as when an edge to the real work was lost. */
void hp_leads_in_any_package(struct hp_search *search);

/* For a profile without callers: the neck of its table, and its largest own times. */
void hp_leads_in_rows(struct hp_search *search);

/* The categories that no lead so far accounts for. */
void hp_leads_in_categories(struct hp_search *search);

/* A function of the user's that waits much. It is put after the best lead, which must be first. */
void hp_lead_in_waiting(struct hp_search *search);

/* As many as a report gives. */
enum { HP_MOST_FINDINGS = 5 };

/* After the first, a finding must reach this part of its score, and this share of the total. */
#define HP_WORTH_ADDING 0.02
#define HP_LEAST_FINDING 0.05

#endif
