/* Numbers as people read them, whatever the locale: printf("%s", units_duration(ns).text). */
#ifndef CTRACE_UNITS_H
#define CTRACE_UNITS_H

#include <stdint.h>

struct units {
	char text[32];
};

struct units units_duration(uint64_t ns);                  /* 850 ns, 1.23 us, 45.6 ms, 789 s */
struct units units_bytes(uint64_t bytes);                  /* 512 B, 75.0 KiB, 1.50 GiB */
struct units units_count(uint64_t count);                  /* 10,500,000 */
struct units units_percent(double part, double whole);     /* 12.3%; 0.0% of nothing */
struct units units_decimal(double value, unsigned places); /* as "%.*f"; up to 9 places */

/* Writes at most 20 digits and no zero byte; returns their end. */
char *units_put_integer(char *at, uint64_t value);

/*
 * Writes value / 1000 with three decimal places, and returns the end. It may write 21 bytes at
 * `at`, even for a small value.
 */
char *units_put_thousandths(char *at, uint64_t value);

#endif
