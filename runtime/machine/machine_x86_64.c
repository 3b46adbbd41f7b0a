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

static bool has_xsave(void)
{
	/* In a virtual machine cpuid takes microseconds. */
	static enum {
		UNKNOWN,
		ABSENT,
		PRESENT
	} known;
	unsigned a, b, c, d;

	if (known == UNKNOWN)
		known = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE ? PRESENT : ABSENT;
	return known == PRESENT;
}

void machine_run_keeping_vectors(void *argument, void (*run)(void *))
{
	enum {
		X87_TO_AVX512 = 0xe7,
		AREA_BYTES = 2688,
		HEADER_AT = 512,
		HEADER_BYTES = 64
	};
	uint64_t area[AREA_BYTES / 8] __attribute__((aligned(64)));
	const uint32_t quiet_mxcsr = 0x1f80;
	bool xsave = has_xsave();

	for (int i = 0; i < HEADER_BYTES / 8; i++)
		area[HEADER_AT / 8 + i] = 0;
	if (xsave)
		__asm__ volatile("xsave64 %0" : "+m"(area) : "a"(X87_TO_AVX512), "d"(0));
	else
		__asm__ volatile("fxsave64 %0" : "+m"(area));
	__asm__ volatile("fninit; ldmxcsr %0" : : "m"(quiet_mxcsr) : "memory");
	run(argument);
	if (xsave)
		__asm__ volatile("xrstor64 %0"
				 :
				 : "m"(area), "a"(X87_TO_AVX512), "d"(0)
				 : "memory");
	else
		__asm__ volatile("fxrstor64 %0" : : "m"(area) : "memory");
}
