/* The portable probe's hooks are ordinary functions. They have no fast path. */
#include "runtime/hooks/hooks.h"

#include "runtime/hooks/slow_path.h"

/*
 * An entry's or an exit's argument is a block: the return address, then (where it points) these
 * words.
 */
enum {
	BLOCK_RETURN_ADDRESS = -1,
	BLOCK_FRAME,
	BLOCK_TAIL_TARGET
};

#define BLOCK ((const uintptr_t *)argument)
#define RETURN_ADDRESS BLOCK[BLOCK_RETURN_ADDRESS]
#define PROGRAM_STACK ((uintptr_t)__builtin_dwarf_cfa())

/* `stack` is the stack pointer that the x86-64 probe would see. */
#define HOOK(hook, stack, passed, return_address)                                                  \
	static void on_##hook(uintptr_t descriptor, uintptr_t argument)                            \
	{                                                                                          \
		handle_probe(&(struct probe){ CTRACE_HOOK_##hook, descriptor, stack, passed, 0,    \
					      __builtin_frame_address(0), return_address, 0, NULL, \
					      NULL });                                             \
	}

HOOK(ENTER, BLOCK[BLOCK_FRAME], argument, RETURN_ADDRESS)
HOOK(LEAVE, BLOCK[BLOCK_FRAME], 0, RETURN_ADDRESS)
HOOK(TAIL, BLOCK[BLOCK_FRAME], 0, RETURN_ADDRESS)
HOOK(TAIL_INDIRECT, BLOCK[BLOCK_FRAME] - sizeof(uintptr_t), BLOCK[BLOCK_TAIL_TARGET],
     RETURN_ADDRESS)
HOOK(RETURNED, PROGRAM_STACK, argument, 0)
HOOK(LANDED, PROGRAM_STACK, argument, 0)
HOOK(CAUGHT, PROGRAM_STACK, argument, 0)
HOOK(NAMED, PROGRAM_STACK, argument, 0)
HOOK(ENTER_POINT, PROGRAM_STACK, argument, 0)
HOOK(LEAVE_POINT, PROGRAM_STACK, argument, 0)

#define ROW(hook) [CTRACE_HOOK_##hook] = on_##hook

static void (*const all_hooks[CTRACE_HOOK_COUNT])(uintptr_t, uintptr_t) = {
	ROW(ENTER),  ROW(LEAVE),  ROW(TAIL),        ROW(TAIL_INDIRECT), ROW(RETURNED),
	ROW(LANDED), ROW(CAUGHT), ROW(ENTER_POINT), ROW(LEAVE_POINT),   ROW(NAMED),
};

/* Each hook is its own switch, so a probe needs one load and no barrier. */
void hooks_install(struct ctrace_hooks *hooks)
{
	for (int hook = 0; hook < CTRACE_HOOK_COUNT; hook++)
		__atomic_store_n(&hooks->hook[hook], (void (*)(void))all_hooks[hook],
				 __ATOMIC_RELEASE);
}

void hooks_switch_off(struct ctrace_hooks *hooks)
{
	for (int hook = 0; hook < CTRACE_HOOK_COUNT; hook++)
		__atomic_store_n(&hooks->hook[hook],
				 hook == CTRACE_HOOK_ENTER || hook == CTRACE_HOOK_ENTER_POINT
					 ? (void (*)(void))all_hooks[hook]
					 : NULL,
				 __ATOMIC_RELAXED);
}
