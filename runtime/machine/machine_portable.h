/* machine.h's inline parts for the portable probe. machine_x86_64.h says what each is for. */
#ifndef CTRACE_RUNTIME_MACHINE_PORTABLE_H
#define CTRACE_RUNTIME_MACHINE_PORTABLE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#if __SIZEOF_POINTER__ != 8 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error ctrace needs a little-endian processor with 64-bit pointers
#endif

#define KEEPS_REGISTERS

enum {
	PROBE_IS_X86_64 = false,
	MACHINE_LARGEST_PAGE_BYTES = 64 << 10,
#ifdef __powerpc64__
	MACHINE_BYTES_AFTER_CALL = 4,
#else
	MACHINE_BYTES_AFTER_CALL = 0,
#endif
};

size_t machine_page_bytes(void);
uintptr_t machine_thread_pointer(void);
bool machine_tail_target_may_run(uintptr_t high, uintptr_t return_address, uintptr_t low,
				 const void *own_frame);
long machine_system_call(long number, long a, long b, long c, long d, long e, long f);

/* Never used: clock.c finds that the counter is not steady. */
static inline uint64_t machine_cycles(void)
{
	return 0;
}

/* The portable probe passes its descriptor, whose address also identifies the probe. */
static inline const void *machine_descriptor(uintptr_t probe)
{
	return (const void *)probe;
}

static inline const uintptr_t *machine_return_slot(uintptr_t frame, uintptr_t block)
{
#ifdef __x86_64__
	/* Here GCC may realign the frame, and the block then has no fixed place in it. */
	(void)block;
	return (const uintptr_t *)frame;
#else
	(void)frame;
	return (const uintptr_t *)block - 1;
#endif
}

/* It is not known, but lies above the frame. */
static inline uintptr_t machine_interrupted_stack(uintptr_t frame)
{
	return frame;
}

/* The frame does not tell, so this asks the kernel. */
static inline stack_t machine_signal_stack(uintptr_t frame)
{
	stack_t stack = { 0 };

	(void)frame;
	machine_system_call(SYS_sigaltstack, 0, (long)&stack, 0, 0, 0, 0);
	return stack;
}

static inline uintptr_t machine_tail_target(uintptr_t stack, uintptr_t argument)
{
	(void)stack;
	return argument;
}

static inline void machine_add(uint64_t *counter, uint64_t amount)
{
	__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

static inline bool machine_replace(uint64_t *word, uint64_t before, uint64_t after)
{
	return __atomic_compare_exchange_n(word, &before, after, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED);
}

#endif
