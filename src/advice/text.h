/* Puts a profile's own names into a piece of advice. */
#ifndef HP_ADVICE_TEXT_H
#define HP_ADVICE_TEXT_H

#include "advice/rule.h"

/* Returns a new string, with the placeholders of hp_advice_rule.text filled. */
char *hp_advice_text(const struct hp_subject *subject, const char *text);

#endif
