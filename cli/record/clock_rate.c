#include "cli/record/clock_rate.h"

#include <sys/param.h>
#include <time.h>

#include "common/format/clock.h"

enum {
	ADDS_PER_ROUND = 64,
	CHAIN_ROUNDS = 1024,
	CHAIN_TRIES = 10
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/*
 * Each addition depends on the one before, and so takes one cycle. It adds a variable, since newer
 * cores combine additions of constants.
 */
static __attribute__((optimize("O2"))) uint64_t time_chain_ns(void)
{
	uint64_t begin_ns = now_ns(), sum = 1;

	for (int i = 0; i < CHAIN_ROUNDS; i++)
#pragma GCC unroll ADDS_PER_ROUND
		for (int add = 0; add < ADDS_PER_ROUND; add++) {
			sum += begin_ns;
			__asm__ volatile("" : "+r"(sum));
		}
	return now_ns() - begin_ns;
}

uint64_t clock_rate_measure(void)
{
	uint64_t shortest_ns = UINT64_MAX;

	for (int i = 0; i < CHAIN_TRIES; i++) {
		uint64_t chain_ns = time_chain_ns();

		shortest_ns = MIN(shortest_ns, chain_ns);
	}
	return shortest_ns ? (uint64_t)CHAIN_ROUNDS * ADDS_PER_ROUND * NS_PER_SECOND / shortest_ns
			   : 0;
}
