#include "runtime/hooks/probe_cost.h"

typedef void hook(const struct ctrace_body *, uintptr_t);

void calibration_call(void)
{
	hook *enter = (hook *)calibration_hooks.hook[CTRACE_HOOK_ENTER];
	volatile uintptr_t block[2];

	if (enter) {
		block[0] = (uintptr_t)__builtin_return_address(0);
		block[1] = (uintptr_t)__builtin_dwarf_cfa() - sizeof(uintptr_t);
		enter(&calibration_body, (uintptr_t)&block[1]);
	}

	hook *leave = (hook *)calibration_hooks.hook[CTRACE_HOOK_LEAVE];

	if (leave)
		leave(&calibration_body, (uintptr_t)&block[1]);
}
