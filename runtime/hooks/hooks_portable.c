/* The portable probe's hooks are ordinary functions. They have no fast path. */
#include "runtime/hooks/hooks.h"

#include "runtime/hooks/slow_path.h"

/* An entry's argument is a block: the return address, then (where it points) these words. */
enum {
	BLOCK_FRAME,
	BLOCK_TAIL_TARGET
};

#define BLOCK ((const uintptr_t *)argument)
#define PROGRAM_STACK ((uintptr_t)__builtin_dwarf_cfa())

/* `stack` is the stack pointer that the x86-64 probe would see. */
#define HOOK(hook, stack, passed)                                                                  \
	static void on_##hook(uintptr_t descriptor, uintptr_t argument)                            \
	{                                                                                          \
		handle_probe(&(struct probe){ CTRACE_HOOK_##hook, descriptor, stack, passed, 0,    \
					      __builtin_frame_address(0) });                       \
	}

HOOK(ENTER, BLOCK[BLOCK_FRAME], argument)
HOOK(LEAVE, argument, 0)
HOOK(TAIL, argument, 0)
HOOK(TAIL_INDIRECT, BLOCK[BLOCK_FRAME] - sizeof(uintptr_t), BLOCK[BLOCK_TAIL_TARGET])
HOOK(RETURNED, PROGRAM_STACK, argument)
HOOK(LANDED, PROGRAM_STACK, argument)
HOOK(CAUGHT, PROGRAM_STACK, argument)
HOOK(NAMED, PROGRAM_STACK, argument)
HOOK(ENTER_POINT, PROGRAM_STACK, argument)
HOOK(LEAVE_POINT, PROGRAM_STACK, argument)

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
		__atomic_store_n(&hooks->hook[hook], NULL, __ATOMIC_RELAXED);
}
