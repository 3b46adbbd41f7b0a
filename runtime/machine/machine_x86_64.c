#include "runtime/machine/machine.h"

#include <cpuid.h>

#include "runtime/sys/kernel.h"

void machine_start(void)
{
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

bool machine_is_signal_return(uintptr_t address)
{
	/* mov $SYS_rt_sigreturn, %rax, and the first byte of syscall */
	const uint64_t trampoline = 0x0f0000000fc0c748;

	return address % sizeof trampoline == 0 &&
	       kernel_word_equals(address, (uint32_t)trampoline) &&
	       kernel_word_equals(address + 4, trampoline >> 32);
}

enum opcode {
	CALL = 0xe8,
	JUMP = 0xe9,
	SHORT_JUMP = 0xeb,
	BOUNDS_PREFIX = 0xf2,
	CALL_THROUGH_SLOT = 0x15ff,
	JUMP_THROUGH_SLOT = 0x25ff,
};

static uint32_t word_at(uintptr_t address)
{
	typedef uint32_t unaligned __attribute__((aligned(1), may_alias));

	return *(const unaligned *)address;
}

/* What the offset in the last four bytes of an instruction refers to. */
static uintptr_t operand_before(uintptr_t end)
{
	return end + (int32_t)word_at(end - sizeof(int32_t));
}

/* `target` may be a stub in the PLT. */
static bool leads_to(uintptr_t target, uintptr_t function)
{
	const uint32_t endbr64 = 0xfa1e0ff3;

	if (machine_is_entry_of(target, function))
		return true;
	target += word_at(target) == endbr64 ? sizeof endbr64 : 0;
	target += *(const uint8_t *)target == BOUNDS_PREFIX;
	return (uint16_t)word_at(target) == JUMP_THROUGH_SLOT &&
	       machine_is_entry_of(*(const uintptr_t *)operand_before(target + 6), function);
}

bool machine_call_leads_to(uintptr_t address, uintptr_t function)
{
	uintptr_t operand = operand_before(address);
	uint16_t opcode = word_at(address - 6);

	/* Read backwards, a call through a register can look like anything. */
	if (!kernel_is_readable(operand & -4) || !kernel_is_readable((operand + 12) & -4))
		return false;
	if (opcode == CALL_THROUGH_SLOT)
		return machine_is_entry_of(*(const uintptr_t *)operand, function);
	return opcode >> 8 == CALL && leads_to(operand, function);
}

bool machine_jump_leads_to(uintptr_t address, uintptr_t function)
{
	const uint8_t *code = (const uint8_t *)address;

	if (code[0] == SHORT_JUMP)
		return leads_to(address + 2 + (int8_t)code[1], function);
	return leads_to(code[0] == JUMP ? operand_before(address + 5) : address, function);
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
