#include <stdio.h>

#define TRACED __attribute__((noipa))

void schedule(void (*body)(void), void (*between)(void));
void yield(void);

static int total;

TRACED int work(int n)
{
	return n;
}
TRACED void between(void)
{
	total += work(100);
}

TRACED void body(void)
{
	for (int n = 0; n < 3; n++) {
		yield();
		total += work(1);
	}
}

TRACED int main(void)
{
	schedule(body, between);
	printf("total %d\n", total);
	return 0;
}
