/*
 * Keeps values in the registers of AVX-512 across a probed call, as a caller may with -fipa-ra.
 * With an argument it fills the low 16 vector registers too. Exits with 77 on other processors.
 */
#include <stdint.h>
#include <string.h>

#define FOR_EACH(numbers, instruction) ".irp n, " numbers "\n" instruction "\n.endr\n"
#define MASKS "0, 1, 2, 3, 4, 5, 6, 7"
#define LOW MASKS ", 8, 9, 10, 11, 12, 13, 14, 15"
#define HIGH "16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"
#define LOAD "vmovdqu64 64 * \\n(%0), %%zmm\\n"
#define STORE "vmovdqu64 %%zmm\\n, 64 * \\n(%0)"

enum {
	ROUNDS = 10000,
	NO_AVX512 = 77
};

static struct registers {
	uint64_t vectors[32][8], masks[8];
} before, after;

static __attribute__((noipa)) void leaf(void)
{
}

static __attribute__((noipa, no_instrument_function)) void call_leaf(int fills_low)
{
	__asm__ volatile("vzeroupper");
	if (fills_low)
		__asm__ volatile(FOR_EACH(LOW, LOAD) : : "r"(before.vectors) : "memory");
	__asm__ volatile(FOR_EACH(HIGH, LOAD) : : "r"(before.vectors) : "memory");
	__asm__ volatile(FOR_EACH(MASKS, "kmovq 8 * \\n(%0), %%k\\n") : : "r"(before.masks));
	leaf();
	__asm__ volatile(FOR_EACH(MASKS, "kmovq %%k\\n, 8 * \\n(%0)") : : "r"(after.masks));
	__asm__ volatile(FOR_EACH(HIGH, STORE) : : "r"(after.vectors) : "memory");
	if (fills_low)
		__asm__ volatile(FOR_EACH(LOW, STORE) : : "r"(after.vectors) : "memory");
}

int main(int count, char **words)
{
	(void)words;
	if (!__builtin_cpu_supports("avx512bw"))
		return NO_AVX512;
	for (size_t i = 0; i < sizeof before; i++)
		((uint8_t *)&before)[i] = i % 251;
	after = before;
	for (int i = 0; i < ROUNDS; i++) {
		call_leaf(count > 1);
		if (memcmp(&before, &after, sizeof before) != 0)
			return 1;
	}
	return 0;
}
