#include "primes.h"

static __attribute__((noinline)) bool is_prime(int number)
{
	for (int divisor = 2; divisor * divisor <= number; divisor++)
		if (divides(divisor, number))
			return false;
	return true;
}

int count_primes(int limit)
{
	int count = 0;

	for (int number = 2; number < limit; number++)
		count += is_prime(number);
	return count;
}
