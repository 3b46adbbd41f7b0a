/* Frames and calls of every ordinary shape, none of which should ever need to be inferred. */
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACED __attribute__((noipa))

struct wide {
	long words[40];
};

static __thread long per_thread;

TRACED long leaf(long n)
{
	return n + per_thread++;
}

TRACED long by_value(struct wide wide, long a, long b, long c, long d, long e, long f, long g)
{
	return leaf(wide.words[1]) + a + b + c + d + e + f + g;
}

TRACED long pushes(long n)
{
	struct wide wide = { { 1, n } };

	return by_value(wide, 1, 2, 3, 4, 5, 6, n) + leaf(n);
}

TRACED long realigned(long n)
{
	_Alignas(128) volatile long cell = n;

	return pushes(cell) + (long)&cell % 128;
}

TRACED long realigned_with_pushes(long n)
{
	_Alignas(64) volatile long cell = n;
	struct wide wide = { { n } };
	long inner = n ? realigned_with_pushes(n - 1) : 0;

	return by_value(wide, 1, 2, 3, 4, 5, 6, inner) + cell;
}

TRACED long growing(long n)
{
	volatile char *room = alloca(1000 * n + 1);

	room[0] = 1;
	return leaf(n) + room[0];
}

TRACED long variadic(int count, ...)
{
	va_list values;
	double sum = 0;

	va_start(values, count);
	while (count--)
		sum += va_arg(values, double);
	va_end(values);
	return leaf((long)sum) + 1;
}

TRACED long direct_tail(long n)
{
	return leaf(n + 1);
}

TRACED long indirect_tail(long (*const *table)(long), long n)
{
	return table[n % 2](n);
}

TRACED long library_tail(const char *text)
{
	return strtol(text, NULL, 10);
}

TRACED void *builtin_tail(void *to, const void *from, size_t bytes)
{
	return memcpy(to, from, bytes);
}

TRACED __attribute__((cold)) long rare(long n)
{
	return n;
}

/** @ProfileCaption("weigh #n") */
static inline long weigh(long n)
{
	return leaf(n) * 2;
}

TRACED long branching(long n)
{
	switch (n) {
	case 0:
		return 7;
	case 1:
		return weigh(n) + 1;
	case 2:
		return rare(n) + leaf(n);
	default:
		return n;
	}
}

TRACED int run(void)
{
	static long (*const table[])(long) = { leaf, direct_tail };
	char text[4];
	long sum = realigned_with_pushes(1);

	for (long n = 0; n < 4; n++) {
		sum += realigned(n);
		sum += growing(n);
		sum += variadic(2, 1.5, 2.5);
		sum += indirect_tail(table, n);
		sum += library_tail(builtin_tail(text, "12", 3));
		sum += branching(n);
	}
	return printf("sum %ld\n", sum) < 0;
}

#ifndef LIBRARY
TRACED int main(void)
{
	return run();
}
#endif
