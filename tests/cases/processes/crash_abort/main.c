/* A secondary thread calls abort() while main is blocked in a join. The calls
   of both threads, including the unfinished ones, must survive. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACED __attribute__((noipa))

TRACED int deposit(int amount)
{
	return amount;
}

TRACED void require(int condition)
{
	if (!condition)
		abort();
}

TRACED int withdraw(int balance)
{
	require(balance >= 10);
	return balance - 10;
}

TRACED void *spender(void *account)
{
	for (int i = 0; i < 100; i++)
		*(int *)account = withdraw(*(int *)account);
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int balance = 0;
	for (int i = 0; i < 9; i++)
		balance += deposit(5);
	printf("balance %d\n", balance);
	fflush(stdout);
	if (pthread_create(&thread, NULL, spender, &balance))
		return 1;
	pthread_join(thread, NULL);
	return 0;
}
