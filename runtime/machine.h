/* All that the recorder needs of the processor. */
#ifndef CTRACE_RUNTIME_MACHINE_H
#define CTRACE_RUNTIME_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For hooks and what they call: they run where the program expects no call. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers))

enum {
	MACHINE_PAGE_BYTES = 4096
};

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

/* Whether the cycle counter runs at one rate, also while the processor sleeps. */
bool machine_cycles_are_steady(void);

/* Whether a function that returns to `address` is a signal handler. */
bool machine_is_signal_return(uintptr_t address);

/* Whether the direct call that returns to `address` leads to `function`, maybe through the PLT. */
bool machine_call_leads_to(uintptr_t address, uintptr_t function);

/* The same for the direct jump at `address`. */
bool machine_jump_leads_to(uintptr_t address, uintptr_t function);

/* Whether `target` is where a function begins, given where its code is said to begin. */
static inline bool machine_is_entry_of(uintptr_t target, uintptr_t function)
{
	/* Before that there may be room for patching, or a call of mcount(). */
	enum {
		MOST_PREFIX_BYTES = 16
	};

	return function - target < MOST_PREFIX_BYTES;
}

void machine_run_on_stack(void *argument, void (*run)(void *), void *stack_top);

/* Keeps valgrind from taking a switch to this stack for a huge frame. */
void machine_declare_stack(const void *bottom, const void *top);

/* Keeps it from reporting the recorder's looks at dead frames, in this thread. */
void machine_hush_valgrind(bool hush);

/* Runs code that may use vector registers and floating point, and leaves no sign of that. */
void machine_run_keeping_vectors(void *argument, void (*run)(void *));

#endif
