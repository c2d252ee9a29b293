/* Puts a lead's evidence into words. */
#ifndef HP_FINDINGS_WORDING_H
#define HP_FINDINGS_WORDING_H

#include "findings/evidence.h"
#include "words/phrase.h"

/* Sets the finding's `headline` and `why`. Its lines must have been found. */
void hp_word_finding(const struct hp_diagnosis *d, struct hp_lead *lead);

/* "600 copies with 1,337 objects each"; empty when the calls are not known. */
struct hp_phrase hp_describe_calls(const struct hp_category *category);

#endif
