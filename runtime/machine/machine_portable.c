/* The processor, as far as C and the C library show it. */
#include "runtime/machine/machine.h"

#include <errno.h>
#include <fenv.h>
#include <unistd.h>

static long (*libc_syscall)(long, ...) = syscall;

void machine_start(void *(*find_in_libc)(const char *name))
{
	void *unreplaced = find_in_libc("syscall");

	if (unreplaced)
		libc_syscall = unreplaced;
}

long machine_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	int saved_errno = errno;
	long result = libc_syscall(number, a, b, c, d, e, f);

	if (result == -1)
		result = -errno;
	errno = saved_errno;
	return result;
}

size_t machine_page_bytes(void)
{
	extern int __getpagesize(void); /* glibc's own name for it, which no program replaces */

	return __getpagesize();
}

/* Not every GCC has the built-in, and any address in the thread's own storage will do. */
uintptr_t machine_thread_pointer(void)
{
	return (uintptr_t)&errno;
}

bool machine_cycles_are_steady(void)
{
	return false;
}

/* Code that has made a call has saved its own return address, in a place that its ABI gives. */
bool machine_tail_target_may_run(uintptr_t high, uintptr_t return_address, uintptr_t low,
				 const void *own_frame)
{
	const uintptr_t *callers_stack = (const uintptr_t *)high + 1;

	(void)return_address;
	(void)low;
	(void)own_frame;
#if defined __aarch64__
	/* Each frame's record holds its caller's record, and its return address, perhaps signed. */
	for (const uintptr_t *record = own_frame; record + 1 < callers_stack;
	     record = (const uintptr_t *)record[0]) {
		bool leads_on = record[0] > (uintptr_t)record && record[0] % sizeof *record == 0;

		if (!leads_on ||
		    ((uintptr_t)record > low && (uint32_t)record[1] == (uint32_t)return_address))
			return true;
	}
	return false;
#elif defined __powerpc64__
	return callers_stack[2] == return_address;
#elif defined __riscv || defined __x86_64__
	return callers_stack[-1] == return_address;
#else
	return callers_stack;
#endif
}

/*
 * alloca() only subtracts from the stack pointer, so a size that wraps around takes it anywhere.
 * The file is compiled without the stack probes that would touch all that lies between.
 */
__attribute__((noipa)) void machine_run_on_stack(void *argument, void (*run)(void *),
						 void *stack_top)
{
	enum {
		CALLERS_AREA_BYTES = 512 /* which a callee may write to */
	};
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	void *volatile gap = __builtin_alloca(here - (uintptr_t)stack_top + CALLERS_AREA_BYTES);

	run(argument);
	(void)gap;
}

void machine_declare_stack(const void *bottom, const void *top)
{
	(void)bottom;
	(void)top;
}

void machine_hush_valgrind(bool hush)
{
	(void)hush;
}

/* The compiler saves the registers around an ordinary call, but not the modes and flags. */
void machine_run_keeping_vectors(void *argument, void (*run)(void *))
{
	fenv_t programs;

	feholdexcept(&programs);
	run(argument);
	fesetenv(&programs);
}
