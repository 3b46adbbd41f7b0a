#include "runtime/hooks/calibration_call.h"

typedef void hook(const struct ctrace_body *, uintptr_t);

void sample(void)
{
	hook *enter = (hook *)sample_hooks.hook[CTRACE_HOOK_ENTER];
	volatile uintptr_t block[2];

	if (enter) {
		block[0] = (uintptr_t)__builtin_return_address(0);
		block[1] = (uintptr_t)__builtin_dwarf_cfa() - sizeof(uintptr_t);
		enter(&sample_body, (uintptr_t)&block[1]);
	}

	hook *leave = (hook *)sample_hooks.hook[CTRACE_HOOK_LEAVE];

	if (leave)
		leave(&sample_body, (uintptr_t)__builtin_dwarf_cfa() - sizeof(uintptr_t));
}
