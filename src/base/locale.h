/* A program that links the library may have set a locale, such as one with a decimal comma. */
#ifndef HP_BASE_LOCALE_H
#define HP_BASE_LOCALE_H

#include <locale.h>
#ifdef __APPLE__
#include <stdlib.h> /* first, or xlocale.h leaves out strtod_l */
#include <xlocale.h>
#endif

/* The "C" locale. Each public function and each thread works under it, with uselocale. */
locale_t hp_plain_locale(void);

#endif
