/* The program that `ctrace doctor` compiles and traces, as C or as C++. */
#include <ctrace.h>
#include <stdlib.h>

static void *volatile block;

CTRACE_ALIAS("greet") CTRACE_CAPTION("guest #guest") static void greet(int guest)
{
	block = malloc(guest);
	free(block);
}

int main(void)
{
	int guest;

	for (guest = 1; guest <= 100; guest++)
		greet(guest);
	return 0;
}
