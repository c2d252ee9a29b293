#include "base/locale.h"

#include "base/memory.h"

#include <pthread.h>

static locale_t plain;

static void make_plain(void) {
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        hp_out_of_memory();
}

locale_t hp_plain_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain);
    return plain;
}
