#include "primes.h"

#include <stdio.h>

int main(void)
{
	return printf("%d primes\n", count_primes(10)) < 0;
}
