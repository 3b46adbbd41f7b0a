#include <signal.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

int guard(int (*body)(void), int (*rescue)(void));
void escape(void);

TRACED void handler(int number)
{
	escape();
	raise(number);
}
TRACED int provoke(void)
{
	return raise(SIGUSR1) + 1;
}
TRACED int body(void)
{
	return provoke() + 1;
}
TRACED int rescue(void)
{
	return 5;
}

TRACED int main(void)
{
	static char stack[1 << 16];
	int total = 0;

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	for (int i = 0; i < 3; i++)
		total += guard(body, rescue);
	printf("total %d\n", total);
	return 0;
}
