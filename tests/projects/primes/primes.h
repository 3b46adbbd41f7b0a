#ifndef PRIMES_H
#define PRIMES_H

#include <stdbool.h>

__attribute__((visibility("default"))) int count_primes(int limit);

/** @ProfileCaption("#divisor into #number") */
static inline bool divides(int divisor, int number)
{
	return number % divisor == 0;
}

#endif
