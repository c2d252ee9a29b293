/* Looks in a function's source for why its own code is slow, which a profiler cannot see. */
#ifndef HP_FINDINGS_OWN_CODE_H
#define HP_FINDINGS_OWN_CODE_H

#include "findings/evidence.h"

/* For a lead in its own code that has its site and set. Where the source shows a known cause, this
 * moves the site there and adds the advice of the category "hot". */
void hp_study_own_code(const struct hp_diagnosis *d, const struct hp_rules *rules,
                       struct hp_lead *lead);

#endif
