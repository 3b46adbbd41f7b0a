#include "runtime/calls/library_calls.h"

#include "runtime/sys/code.h"

/* The loader binds a function at its first call. Until then only the name can tell. */
static uint8_t judge_target(const struct ctrace_body *stub)
{
	const struct ctrace_call *jump = ctrace_reach(&stub->calls);
	const struct ctrace_function *function = ctrace_reach(&stub->function);
	uintptr_t address = (uintptr_t)ctrace_reach(&jump->return_address);
	const struct module *own = modules_find(address).module;
	struct code_destination target = code_destination_of_jump(address);
	const struct ctrace_body *body = modules_find_entry(target.address).body;

	if (body && body->function)
		return CTRACE_STUB_PROBED;
	if (target.is_from_slot && module_holds(own, target.address) &&
	    modules_define_elsewhere(own, function))
		return 0;
	return CTRACE_STUB_CHECKED;
}

bool library_call_is_wanted(struct transaction *tx, const struct ctrace_body *stub)
{
	uint8_t *own_switch = (uint8_t *)ctrace_reach(&stub->switches);

	if (!(*own_switch & CTRACE_STUB_CHECKED) && transaction_needs_mask(tx))
		__atomic_fetch_or(own_switch, judge_target(stub), __ATOMIC_RELAXED);
	return *own_switch == CTRACE_STUB_CHECKED;
}
