lib_LTLIBRARIES = libprimes.la
libprimes_la_SOURCES = primes.c
libprimes_la_LDFLAGS = -no-undefined -export-symbols-regex '^count_primes$$'

bin_PROGRAMS = app
app_SOURCES = app.c
app_LDADD = libprimes.la
