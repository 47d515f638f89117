/* Switches the calling thread to the C locale, so that numbers have a decimal point even if the
 * program that uses this library has selected a locale with a decimal comma. */
#ifndef BASE_OS_C_LOCALE_H
#define BASE_OS_C_LOCALE_H

#include <locale.h>

/* Returns the thread's previous locale, to pass to leave_c_locale(). */
static inline locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

#endif
