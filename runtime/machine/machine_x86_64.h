/* machine.h's inline parts for the x86-64 probe. */
#ifndef CTRACE_RUNTIME_MACHINE_X86_64_H
#define CTRACE_RUNTIME_MACHINE_X86_64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ucontext.h>

/* For hooks and what they call: they run where the program expects no call. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

enum {
	PROBE_IS_X86_64 = true,
	MACHINE_LARGEST_PAGE_BYTES = 4096,
	MACHINE_BYTES_AFTER_CALL = 0, /* that GCC counts as a part of it */
};

static inline size_t machine_page_bytes(void)
{
	return MACHINE_LARGEST_PAGE_BYTES;
}

static inline long machine_system_call(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d;
	register long r8 __asm__("r8") = e;
	register long r9 __asm__("r9") = f;
	long result;

	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "0"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return result;
}

static inline uintptr_t machine_thread_pointer(void)
{
	return (uintptr_t)__builtin_thread_pointer();
}

static inline uint64_t machine_cycles(void)
{
	return __builtin_ia32_rdtsc();
}

/* `probe` is a hook's return address. */
static inline const void *machine_descriptor(uintptr_t probe)
{
	typedef int32_t unaligned __attribute__((aligned(1), may_alias));
	enum {
		NOP_OPCODE_BYTES = 3,
		NOP_BYTES = 7
	};

	return (const char *)probe + NOP_BYTES + *(const unaligned *)(probe + NOP_OPCODE_BYTES);
}

/* Where a call keeps its return address. `block` is its entry probe's argument. */
static inline const uintptr_t *machine_return_slot(uintptr_t frame, uintptr_t block)
{
	(void)block;
	return (const uintptr_t *)frame;
}

/* Whether unprobed code that took over the frame at `high` may have led to the one at `low`. */
static inline bool machine_tail_target_may_run(uintptr_t high, uintptr_t return_address,
					       uintptr_t low, const void *own_frame)
{
	(void)low;
	(void)own_frame;
	return *(const uintptr_t *)high == return_address;
}

/* The stack pointer of the code that a signal has interrupted, given the handler's frame. */
static inline uintptr_t machine_interrupted_stack(uintptr_t frame)
{
	return ((const ucontext_t *)(frame + sizeof(uintptr_t)))->uc_mcontext.gregs[REG_RSP];
}

static inline stack_t machine_signal_stack(uintptr_t frame)
{
	return ((const ucontext_t *)(frame + sizeof(uintptr_t)))->uc_stack;
}

/* An indirect tail call's probe has pushed it. */
static inline uintptr_t machine_tail_target(uintptr_t stack, uintptr_t argument)
{
	(void)argument;
	return *(const uintptr_t *)stack;
}

/*
 * As machine_run_keeping_vectors(), but several times as fast, for code that uses vector registers
 * only to move and compare bytes.
 */
void machine_run_integer_code(void *argument, void (*run)(void *));

/* These two take one instruction, so that no signal comes between the load and the store. */
static inline void machine_add(uint64_t *counter, uint64_t amount)
{
	__asm__("addq %1, %0" : "+m"(*counter) : "er"(amount) : "cc");
}

/*
 * Stores `after` if the word is `before`, and says so. A function would cost the hooks a register.
 */
#define machine_replace(word, before, after)                                                       \
	({                                                                                         \
		uint64_t found = (before);                                                         \
                                                                                                   \
		__asm__ volatile("cmpxchgq %2, %1"                                                 \
				 : "+a"(found), "+m"(*(word))                                      \
				 : "r"(after)                                                      \
				 : "cc");                                                          \
		found == (before);                                                                 \
	})

#endif
