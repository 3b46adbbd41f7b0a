#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACED __attribute__((noipa))

enum {
	WORDS = 500
};

int backwards(const char *a, const char *b);

static char words[WORDS][8];
static long ascents, descents;

TRACED int ascending(const void *a, const void *b)
{
	ascents++;
	return strcmp(a, b);
}
TRACED int descending(const void *a, const void *b)
{
	descents++;
	return backwards(a, b);
}
TRACED int checked(int n)
{
	return n;
}

TRACED int arrange(int (*compare)(const void *, const void *))
{
	void *tree = NULL;

	qsort(words, WORDS, sizeof words[0], compare);
	for (int i = 0; i < WORDS; i++)
		tsearch(words[checked(i)], &tree, compare);
	return 0;
}

TRACED int main(void)
{
	for (int i = 0; i < WORDS; i++)
		snprintf(words[i], sizeof words[i], "%d", i * 7919 % 1000);
	arrange(ascending);
	arrange(descending);
	printf("calls arrange>ascending %ld\ncalls arrange>descending %ld\n", ascents, descents);
	return 0;
}
