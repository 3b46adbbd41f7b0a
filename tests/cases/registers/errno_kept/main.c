/* errno and the floating-point flags must pass unchanged into and out of every
   call, including a thread's first call and those that fill a buffer. */
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))
#define UNTRACED __attribute__((noipa, no_instrument_function))

TRACED int exchange_errno(int next)
{
	int seen = errno;
	errno = next;
	return seen;
}

UNTRACED static void *check(void *changed)
{
	feclearexcept(FE_ALL_EXCEPT);
	for (int n = 0; n < 40000; n++) {
		errno = 1000 + n;
		*(int *)changed += exchange_errno(n) != 1000 + n;
		*(int *)changed += errno != n;
	}
	*(int *)changed += fetestexcept(FE_ALL_EXCEPT) != 0;
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int changed = 0;
	check(&changed);
	if (pthread_create(&thread, NULL, check, &changed))
		return 1;
	pthread_join(thread, NULL);
	printf("changed %d\n", changed);
	return changed != 0;
}
