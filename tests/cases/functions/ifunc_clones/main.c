/* An ifunc resolver and its helper run during relocation, before any constructor.
   They need not be recorded, but the functions they select must be. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED int bit(unsigned word, int n)
{
	return word >> n & 1;
}
TRACED int twice(int n)
{
	return 2 * n;
}

TRACED static int count_by_loop(unsigned word)
{
	int bits = 0;
	for (int n = 0; n < 8; n++)
		bits += bit(word, n);
	return bits;
}

TRACED static int count_by_builtin(unsigned word)
{
	return __builtin_popcount(word & 255);
}
TRACED static int prefer_loop(void)
{
	return 1;
}

static int (*pick_counter(void))(unsigned)
{
	return prefer_loop() ? count_by_loop : count_by_builtin;
}

int count_bits(unsigned word) __attribute__((ifunc("pick_counter")));

#ifdef __x86_64__
__attribute__((target_clones("avx2", "sse4.2", "default")))
#endif
int sum_doubled(int count)
{
	int sum = 0;
	for (int i = 0; i < count; i++)
		sum += twice(i);
	return sum;
}

TRACED int main(void)
{
	int bits = count_bits(0x0f) + count_bits(0x81);
	printf("bits %d sum %d\n", bits, sum_doubled(5));
	return 0;
}
