/* Reads the program's machine code around a return address or a jump. */
#ifndef CTRACE_CODE_H
#define CTRACE_CODE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/abi/probe_abi.h"

/* Whether a function that returns to `address` is a signal handler. */
bool code_is_signal_return(uintptr_t address);

/* Whether the direct call that returns to `address` leads to `function`, maybe through the PLT. */
bool code_call_leads_to(uintptr_t address, uintptr_t function);

/* The same for the direct jump at `address`. */
bool code_jump_leads_to(uintptr_t address, uintptr_t function);

struct code_destination {
	uintptr_t address;
	bool is_from_slot; /* of the GOT, which the loader may not have filled in yet */
};

/* Where a stub's jump leads, beyond the PLT. */
struct code_destination code_destination_of_jump(uintptr_t address);

/* The switch of the probe after the call that returns to `address`, or NULL if it has none. */
uint8_t *code_switch_after(const struct ctrace_body *body, uintptr_t address);

/* The same, given the address that the probe's hook returns to. */
uint8_t *code_switch_of(const struct ctrace_body *body, uintptr_t probe);

/* Where the function goes on after a probe whose call of the hook lies out of line. */
uintptr_t code_after_probe(uintptr_t probe);

/* Whether a hook returns to this address in the body. */
bool code_follows_hook(const struct ctrace_body *body, uintptr_t address);

/* Whether a library's function returns to this address in its wrapper. */
bool code_follows_wrapped_call(uintptr_t address);

/* Whether `target` is where a function begins, given where its code is said to begin. */
static inline bool code_is_entry_of(uintptr_t target, uintptr_t function)
{
	/* Before that there may be room for patching, or a call of mcount(). */
	enum {
		MAX_PREFIX_BYTES = 16
	};

	return function - target < MAX_PREFIX_BYTES;
}

#endif
