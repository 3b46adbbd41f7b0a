#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACED __attribute__((noipa))

enum {
	WORDS = 500
};

static char words[WORDS][8];
static long compared;

TRACED int compare(const void *a, const void *b)
{
	compared++;
	return strcmp(a, b);
}
TRACED int checked(int n)
{
	return n;
}

TRACED int main(void)
{
	void *tree = NULL;

	for (int i = 0; i < WORDS; i++)
		snprintf(words[i], sizeof words[i], "%d", i * 7919 % 1000);
	qsort(words, WORDS, sizeof words[0], compare);
	for (int i = 0; i < WORDS; i++)
		tsearch(words[checked(i)], &tree, compare);
	printf("calls main>compare %ld\n", compared);
	return 0;
}
