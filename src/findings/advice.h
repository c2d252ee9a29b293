/* Puts each piece of advice under the finding that it serves. */
#ifndef HP_FINDINGS_ADVICE_H
#define HP_FINDINGS_ADVICE_H

#include "findings/evidence.h"

/* The lead must have its set. A piece that one of the `earlier` findings has is not repeated. */
void hp_attach_advice(const struct hp_diagnosis *d, struct hp_lead *lead,
                      const hp_function_findings *earlier);

#endif
