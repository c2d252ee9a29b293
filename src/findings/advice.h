/* Puts each piece of advice under the finding that it serves. */
#ifndef HP_FINDINGS_ADVICE_H
#define HP_FINDINGS_ADVICE_H

#include "findings/evidence.h"

/* The leads must have their sets. No piece is given twice. */
void hp_attach_advice(const struct hp_diagnosis *d, hp_leads *leads);

#endif
