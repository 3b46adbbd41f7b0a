#include "runtime/machine/machine.h"

#include <cpuid.h>

void machine_start(void *(*find_in_libc)(const char *name))
{
	(void)find_in_libc;
}

bool machine_cycles_are_steady(void)
{
	enum {
		POWER_LEAF = 0x80000007,
		INVARIANT_TSC = 1 << 8
	};
	unsigned a, b, c, d;

	return __get_cpuid(POWER_LEAF, &a, &b, &c, &d) && d & INVARIANT_TSC;
}

__asm__("	.pushsection .text\n"
	"	.globl machine_run_on_stack\n"
	"	.hidden machine_run_on_stack\n"
	"	.type machine_run_on_stack, @function\n"
	"machine_run_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %rdx, %rsp\n"
	"	call *%rsi\n"
	"	mov %rbp, %rsp\n"
	"	pop %rbp\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	"	.size machine_run_on_stack, .-machine_run_on_stack\n"
	"	.popsection\n");

enum valgrind_request {
	REGISTER_STACK = 0x1501,
	CHANGE_ERROR_DISABLEMENT = 0x1801
};

static void ask_valgrind(enum valgrind_request what, uintptr_t first, uintptr_t second)
{
	volatile uintptr_t request[6] = { what, first, second };
	uintptr_t answer = 0;

	/* Rotations by 128 bits in all: nothing to a processor, a request to valgrind. */
	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
			 "xchgq %%rbx, %%rbx"
			 : "+d"(answer)
			 : "a"(request)
			 : "cc", "memory");
}

void machine_declare_stack(const void *bottom, const void *top)
{
	ask_valgrind(REGISTER_STACK, (uintptr_t)bottom, (uintptr_t)top);
}

void machine_hush_valgrind(bool hush)
{
	ask_valgrind(CHANGE_ERROR_DISABLEMENT, hush ? 1 : -1, 0);
}

/* The parts of the processor's state, as xsave numbers them. */
enum {
	X87_AND_SSE = 0x03,
	UPPER_HALVES = 0x04,
	AVX512 = 0xe0,
	KNOWS_PARTS_IN_USE = 1 << 8, /* these two are ours */
	IS_KNOWN = 1 << 9,
};

struct xsave_area {
	uint64_t legacy[64], header[8], rest[264];
} __attribute__((aligned(64)));

static uint32_t read_state_register(uint32_t which)
{
	uint32_t low, high;

	__asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(which));
	return low;
}

/* Returns no part if there is no xsave. */
static uint32_t state_parts(void)
{
	enum {
		XSAVE_LEAF = 0xd,
		HAS_XGETBV_1 = 1 << 2
	};
	static uint32_t known; /* in a virtual machine cpuid takes microseconds */
	unsigned a, b, c, d;

	if (known)
		return known;
	if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
		return known = IS_KNOWN;
	__cpuid_count(XSAVE_LEAF, 1, a, b, c, d);
	return known = IS_KNOWN | (a & HAS_XGETBV_1 ? KNOWS_PARTS_IN_USE : 0) |
		       (read_state_register(0) & (X87_AND_SSE | UPPER_HALVES | AVX512));
}

static inline void save_parts(struct xsave_area *area, uint8_t parts)
{
	for (int i = 0; i < 8; i++)
		area->header[i] = 0;
	__asm__ volatile("xsave64 %0" : "+m"(*area) : "a"((uint32_t)parts), "d"(0));
}

static inline void restore_parts(const struct xsave_area *area, uint8_t parts)
{
	__asm__ volatile("xrstor64 %0" : : "m"(*area), "a"((uint32_t)parts), "d"(0) : "memory");
}

void machine_run_keeping_vectors(void *argument, void (*run)(void *))
{
	struct xsave_area area;
	const uint32_t quiet_mxcsr = 0x1f80;
	uint8_t parts = state_parts();

	if (parts)
		save_parts(&area, parts);
	else
		__asm__ volatile("fxsave64 %0" : "=m"(area));
	__asm__ volatile("fninit; ldmxcsr %0" : : "m"(quiet_mxcsr) : "memory");
	run(argument);
	if (parts)
		restore_parts(&area, parts);
	else
		__asm__ volatile("fxrstor64 %0" : : "m"(area) : "memory");
}

#define FOR_EACH_XMM(instruction)                                                                  \
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n\t" instruction "\n\t.endr"

/*
 * xsave is slow, so it takes only the wide registers, and the upper halves only if they are in use.
 */
void machine_run_integer_code(void *argument, void (*run)(void *))
{
	struct xsave_area area;
	uint64_t xmm[32] __attribute__((aligned(16)));
	uint32_t known = state_parts();
	uint8_t wide = known & (UPPER_HALVES | AVX512);

	if (wide && known & KNOWS_PARTS_IN_USE)
		wide &= read_state_register(1) | AVX512;
	__asm__ volatile(FOR_EACH_XMM("movaps %%xmm\\n, 16 * \\n(%1)") : "=m"(xmm) : "r"(xmm));
	if (wide)
		save_parts(&area, wide);
	run(argument);
	if (known & UPPER_HALVES)
		__asm__ volatile("vzeroupper" : : : "memory");
	if (wide)
		restore_parts(&area, wide);
	__asm__ volatile(FOR_EACH_XMM("movaps 16 * \\n(%1), %%xmm\\n") : : "m"(xmm), "r"(xmm));
}
