/* The stack pointer moves inside a function: alloca, variable-length arrays, and
   a realigned frame that still has to reach its arguments on the stack. */
#include <alloca.h>
#include <stdint.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED long fill(char *bytes, long size)
{
	for (long i = 0; i < size; i++)
		bytes[i] = 1;
	return size;
}

TRACED long grow(int rounds)
{
	long total = 0;
	for (int i = 1; i <= rounds; i++)
		total += fill(alloca(i * 100), i * 100);
	return total;
}

TRACED long shrink(int rounds)
{
	long total = 0;
	for (int i = rounds; i > 0; i--) {
		char row[i * 1000];
		total += fill(row, sizeof row);
	}
	return total;
}

TRACED int is_aligned(const void *p)
{
	return (uintptr_t)p % 64 == 0;
}

TRACED long realigned(long a, long b, long c, long d, long e, long f, long g, long h)
{
	_Alignas(64) char line[64];
	char extra[a];
	long size = fill(line, sizeof line) + fill(extra, a);
	return is_aligned(line) ? size + b + c + d + e + f + g + h : -1;
}

TRACED int main(void)
{
	long grown = grow(4), shrunk = shrink(4), mixed = 0;
	for (long a = 1; a <= 3; a++)
		mixed += realigned(a, 2, 3, 4, 5, 6, 7, 8);
	printf("grown %ld shrunk %ld mixed %ld\n", grown, shrunk, mixed);
	return 0;
}
