/* captions N KIND: makes N calls with one kind of caption, or with two reads of the clock. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

OPAQUE static long plain(long row, const char *table)
{
	return row + !table;
}

/** @ProfileCaption("row #row of #rows") */
OPAQUE static long integers(long row, long rows)
{
	return row + !rows;
}

/** @ProfileCaption("in #table") */
OPAQUE static long string(long row, const char *table)
{
	return row + !table;
}

OPAQUE static long cycles(long row)
{
	unsigned long long first = __builtin_ia32_rdtsc();

	return row + !(first + __builtin_ia32_rdtsc());
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
	long sum = 0;

	if (!count)
		return 2;
	if (strcmp(argv[2], "plain") == 0)
		while (sum < count)
			sum += plain(1, "a table of users");
	if (strcmp(argv[2], "integers") == 0)
		while (sum < count)
			sum += integers(1, count);
	if (strcmp(argv[2], "string") == 0)
		while (sum < count)
			sum += string(1, "a table of users");
	if (strcmp(argv[2], "heap") == 0 || strcmp(argv[2], "mapped") == 0) {
		/* malloc() maps so large a block by itself. */
		char *table = malloc(*argv[2] == 'h' ? 32 : 1 << 20);

		if (!table)
			return 1;
		snprintf(table, 32, "a table of users");
		while (sum < count)
			sum += string(1, table);
		free(table);
	}
	if (strcmp(argv[2], "cycles") == 0)
		while (sum < count)
			sum += cycles(1);
	return sum != count;
}
