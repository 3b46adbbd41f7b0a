AC_INIT([primes], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
