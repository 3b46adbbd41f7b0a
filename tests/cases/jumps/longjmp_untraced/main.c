/* Traced frames are abandoned by a jump that lands in code built without
   probes; that code then calls back into traced code. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

int protect(int (*body)(int), int (*fallback)(int), int arg);
void give_up(void);

TRACED int check(int n)
{
	if (n % 2)
		give_up();
	return n;
}

TRACED int convert(int n)
{
	return check(n) + 1;
}
TRACED int attempt(int n)
{
	return convert(n) + 1;
}
TRACED int substitute(int n)
{
	return -n;
}
TRACED int record(int n)
{
	return n;
}

TRACED int process(int n)
{
	int result = protect(attempt, substitute, n);
	return record(result) + 1;
}

TRACED int main(void)
{
	int total = 0;
	for (int i = 0; i < 10; i++)
		total += process(i);
	printf("total %d\n", total);
	return 0;
}
