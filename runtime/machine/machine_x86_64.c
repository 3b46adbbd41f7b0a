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
	UPPER_HALVES_OF_512 = 0x40,
	AVX512 = 0xe0,
	KNOWS_PARTS_IN_USE = 1 << 8, /* these three are ours */
	HAS_WIDE_MASKS = 1 << 9,
	IS_KNOWN = 1 << 10,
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
		FEATURES_LEAF = 7,
		XSAVE_LEAF = 0xd,
		HAS_XGETBV_1 = 1 << 2
	};
	static uint32_t known; /* in a virtual machine cpuid takes microseconds */
	unsigned a, b, c, d;

	if (known)
		return known;
	if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
		return known = IS_KNOWN;

	bool has_wide_masks =
		__get_cpuid_count(FEATURES_LEAF, 0, &a, &b, &c, &d) && b & bit_AVX512BW;

	__cpuid_count(XSAVE_LEAF, 1, a, b, c, d);
	return known = IS_KNOWN | (has_wide_masks ? HAS_WIDE_MASKS : 0) |
		       (a & HAS_XGETBV_1 ? KNOWS_PARTS_IN_USE : 0) |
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

#define FOR_EACH(numbers, instruction) ".irp n, " numbers "\n\t" instruction "\n\t.endr\n\t"
#define MASKS "0, 1, 2, 3, 4, 5, 6, 7"
#define LOW_VECTORS MASKS ", 8, 9, 10, 11, 12, 13, 14, 15"
#define HIGH_VECTORS "16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31"

/* The C library's string functions use these registers of AVX-512. */
struct high_registers {
	uint64_t vectors[16][8], masks[8];
} __attribute__((aligned(64)));

static inline void save_high(struct high_registers *to)
{
	__asm__ volatile(FOR_EACH(HIGH_VECTORS, "vmovdqa64 %%zmm\\n, 64 * (\\n - 16)(%1)")
				 FOR_EACH(MASKS, "kmovq %%k\\n, 8 * \\n(%2)")
			 : "=m"(*to)
			 : "r"(to->vectors), "r"(to->masks));
}

static inline void restore_high(const struct high_registers *from)
{
	__asm__ volatile(FOR_EACH(HIGH_VECTORS, "vmovdqa64 64 * (\\n - 16)(%1), %%zmm\\n")
				 FOR_EACH(MASKS, "kmovq 8 * \\n(%2), %%k\\n")
			 :
			 : "m"(*from), "r"(from->vectors), "r"(from->masks));
}

/* xsave is slow, so it is used only while the upper parts of the low vector registers are. */
void machine_run_integer_code(void *argument, void (*run)(void *))
{
	union {
		struct xsave_area area;
		struct high_registers high;
	} saved;
	uint64_t xmm[32] __attribute__((aligned(16)));
	uint32_t known = state_parts();
	uint8_t wide = known & (UPPER_HALVES | AVX512);
	bool moves_suffice = wide && known & KNOWS_PARTS_IN_USE &&
			     (!(wide & AVX512) || known & HAS_WIDE_MASKS) &&
			     !(read_state_register(1) & (UPPER_HALVES | UPPER_HALVES_OF_512));

	__asm__ volatile(FOR_EACH(LOW_VECTORS, "movaps %%xmm\\n, 16 * \\n(%1)")
			 : "=m"(xmm)
			 : "r"(xmm));
	if (wide && !moves_suffice)
		save_parts(&saved.area, wide);
	else if (wide & AVX512)
		save_high(&saved.high);
	run(argument);
	if (wide)
		__asm__ volatile("vzeroupper" : : : "memory");
	if (wide && !moves_suffice)
		restore_parts(&saved.area, wide);
	else if (wide & AVX512)
		restore_high(&saved.high);
	__asm__ volatile(FOR_EACH(LOW_VECTORS, "movaps 16 * \\n(%1), %%xmm\\n")
			 :
			 : "m"(xmm), "r"(xmm));
}
