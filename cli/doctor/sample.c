/* The program that `ctrace doctor` compiles and traces, as C or as C++. */
#include <ctrace.h>
#include <stdlib.h>

static void *volatile block;

CTRACE_ALIAS("greet") CTRACE_CAPTION("#size bytes") static void greet(int size)
{
	block = malloc(size);
	free(block);
}

int main(void)
{
	int size;

	for (size = 1; size <= 100; size++)
		greet(size);
	return 0;
}
